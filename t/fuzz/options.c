/* The command line of kubectl nextcloud. */
#include "t/fuzz/harness.h"

#include "contrib/kubectl-nextcloud/options.h"

/* One word a line. */
FUZZ(options)
{
    const char **words = arena_alloc(arena, (length + 1) * sizeof *words);
    struct options options;

    for (size_t count = 0; *text; count++)
        words[count] = next_line(arena, &text);
    if (!options_parse(arena, words, &options, error)) {
        require(is_presentable(error));
        return;
    }
    require(options.verb || json_flag(options.flags, "help", false));
    require(!options.name || (*options.name != '-' && !strpbrk(options.name, "?#% ")));
    json_each (argument, options.arguments)
        require(text_is_among(json_text(argument, ""), words));
    require(options_seconds(&options, "timeout", 1) >= 0);
    require(options_over_kubeconfig(arena, &options));
}
