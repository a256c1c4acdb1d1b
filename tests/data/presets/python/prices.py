def fib(n):
    a, b = 0, 1
    for _ in range(n * 30):
        a, b = b, a + b
    return a


for _ in range(3000):
    fib(15)
