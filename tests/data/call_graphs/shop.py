"""A program with shared callees, recursion and mutual recursion. It runs under Python 2 and 3."""


def price(count):
    total = 0
    for item in range(count):
        total += item * item
    return total


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def is_even(n):
    price(20)
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def browse():
    return sorted(price(300) for _ in range(10))


def checkout():
    return price(9000) + fib(12) + is_even(40)


def main():
    for _ in range(3):
        browse()
        checkout()


main()
