<?php

// Reads pairs of a title and a script, each ended by a zero byte, and names those that do not parse.
$parsed = 0;
while (($title = stream_get_line(STDIN, 1 << 24, "\0")) !== false) {
    try {
        token_get_all(stream_get_line(STDIN, 1 << 24, "\0"), TOKEN_PARSE);
        $parsed++;
    } catch (CompileError $error) {
        echo $title, "\n", $error->getMessage(), "\n\n";
    }
}
echo "$parsed parsed\n";
