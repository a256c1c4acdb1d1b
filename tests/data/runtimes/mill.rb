require 'stackprof'; require 'json'
def spin(n) = (i = 0; i += 1 while i < n)
def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
def grind = spin(1_500_000)
def sift = (spin(500_000); fib(25))
def pack = 60_000.times.map { |i| i.to_s }
def work = (grind; sift; pack)
r = StackProf.run(mode: :cpu, raw: true, interval: 1000, out: 'sp.dump') { work }
r = Marshal.load(File.binread('sp.dump'))
File.write('stackprof-raw.json', JSON.generate(r))
File.write('stackprof.json', JSON.generate(r.reject { |k, _| k.start_with?('raw') }))
