import fractions
import threading
import time

import prices


class Cart:
    def total(self):
        def line(n):
            return sum(prices.fib(i) for i in range(n))

        return sorted(range(12, 17), key=lambda n: line(n))


def share():
    return sum(fractions.Fraction(1, n) for n in range(1, 200))


def work():
    end = time.time() + 0.5
    while time.time() < end:
        Cart().total()
        share()


worker = threading.Thread(target=work, name="pool-1")
worker.start()
worker.join()
work()
