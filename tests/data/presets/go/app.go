package main

import (
	"os"
	"runtime/pprof"
	"sort"
	"time"
)

type Cart[T any] struct{ items []T }

var sink int

//go:noinline
func fib(n int) int {
	a, b := 0, 1
	for i := 0; i < n*20000; i++ {
		a, b = b, (a+b)%1000
	}
	// perf misses the caller of a function that has no frame, and a call gives it one.
	return keep(a)
}

//go:noinline
func keep(n int) int { return n }

//go:noinline
func (c *Cart[T]) Total(price func(T) int) {
	for _, item := range c.items {
		sink += price(item)
	}
}

//go:noinline
func Fold[T any](items []T, step func(T)) {
	for _, item := range items {
		step(item)
	}
}

type Till struct{ n int }

//go:noinline
func (t Till) Open() { sink += fib(t.n) }

var opener interface{ Open() } = &Till{20}

//go:noinline
func rescue() {
	defer func() {
		sink += fib(20)
		recover()
	}()
	panic("lost")
}

func work(done chan bool) {
	for end := time.Now().Add(700 * time.Millisecond); time.Now().Before(end); {
		(&Cart[int]{[]int{10, 10}}).Total(func(n int) int { return fib(n) })
		Fold([]struct{ a, b int }{{10, 10}}, func(s struct{ a, b int }) { sink += fib(s.a + s.b) })
		opener.Open()
		numbers := []int{3, 1, 2}
		sort.Slice(numbers, func(i, j int) bool { return fib(7) < 0 })
		rescue()
		for i := 0; i < 2000; i++ {
			time.Now()
		}
	}
	done <- true
}

func main() {
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	done := make(chan bool, 1)
	go work(done)
	if len(os.Args) > 1 {
		two, _ := os.Create("debug2.txt")
		for i := 0; i < 50; i++ {
			time.Sleep(11 * time.Millisecond)
			pprof.Lookup("goroutine").WriteTo(two, 2)
		}
	}
	<-done
	work(done)
	pprof.StopCPUProfile()
}
