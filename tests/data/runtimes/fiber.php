<?php
function inner() { usleep(1000); Fiber::suspend(1); usleep(3000); }
function go() { xdebug_start_trace('fiber'); }
function main() { go(); $f = new Fiber('inner'); $f->start(); usleep(2000); $f->resume(); }
main(); usleep(10); function st() { xdebug_stop_trace(); } st();
