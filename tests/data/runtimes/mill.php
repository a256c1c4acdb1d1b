<?php
class Mill { function grind($n) { usleep($n); return "a\tb\nc"; } }
function gen() { yield 1; yield 2; }
function fail() { throw new Exception("x"); }
function sift() { foreach (gen() as $x) { $y = abs($x); } try { fail(); } catch (Exception $e) {} }
function main() { (new Mill)->grind(2000); sift(); array_map(function ($x) { return $x; }, [1]); eval('usleep(1000);'); }
function quit() { exit(0); }
main();
quit();
