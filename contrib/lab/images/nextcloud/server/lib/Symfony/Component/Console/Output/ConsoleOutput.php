<?php
// Standard output and standard error, where the stand-in's commands always print.

namespace Symfony\Component\Console\Output;

final class ConsoleOutput
{
}
