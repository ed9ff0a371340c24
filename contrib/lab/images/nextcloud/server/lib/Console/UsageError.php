<?php
// A command line that occ cannot make sense of.

namespace StandIn\Console;

final class UsageError extends \Exception
{
    /** @param string[] $alternatives commands that may have been meant */
    public function __construct(public readonly string $problem, public readonly array $alternatives = [])
    {
        $question = count($alternatives) === 1 ? 'Did you mean this?' : 'Did you mean one of these?';
        parent::__construct($alternatives ? "$problem\n\n" . implode("\n    ", [$question, ...$alternatives]) : $problem);
    }
}
