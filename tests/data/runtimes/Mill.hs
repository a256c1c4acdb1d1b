import Data.List (foldl')
fib :: Int -> Int
fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
größe :: Int -> Int
größe n = foldl' (+) 0 [1 .. n]
main :: IO ()
main = print (fib 27) >> print (größe 2000000)
