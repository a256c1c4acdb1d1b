<?php
function price($count) { $t = []; for ($i = 0; $i < $count; $i++) $t[] = $i * $i; return array_sum($t); }
function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
function checkout() { return price(9000) + fib(4); }
price(300);
checkout();
