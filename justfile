[no-cd, positional-arguments]
capture *args:
    @deno task -q --config "{{justfile_directory()}}/deno.json" capture "$@"
