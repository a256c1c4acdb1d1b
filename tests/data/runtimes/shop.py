def spin(n):
    while n: n -= 1
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def grind():
    spin(3000000)
def sift():
    spin(1000000)
    fib(27)
grind()
sift()
