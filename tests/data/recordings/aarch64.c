/* Prints its registers in perf's order, and then its stack, from five calls deep.
 * clang --target=aarch64-linux-gnu -O2 -fomit-frame-pointer -fasynchronous-unwind-tables -mbranch-protection=pac-ret \
 *   -nostdlib -static -fuse-ld=lld -Wl,-z,max-page-size=4096 aarch64.c -o aarch64.elf
 * env -i qemu-aarch64 -cpu max aarch64.elf > aarch64.state */
unsigned long registers[33], bottom;
volatile long sum;

static inline void call(long number, long a, long b, long c) {
  register long x8 asm("x8") = number, x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
}

__attribute__((noinline)) void leaf(void) {
  asm volatile("stp x29, x30, [%0, #232]; mov x9, sp; adr x10, .; stp x9, x10, [%0, #248]" : : "r"(registers) : "x9", "x10", "memory");
  call(64, 1, (long)registers, sizeof registers);
  call(64, 1, registers[31], bottom - registers[31]);
}

__attribute__((noinline)) void down(int depth) {
  volatile char room[40];
  room[0] = 0;
  depth > 0 ? down(depth - 1) : leaf();
  ++sum;
}

/* Its frame can only be found through the frame pointer. */
__attribute__((noinline)) void flexible(int size) {
  volatile char room[size];
  room[0] = 0;
  down(2);
  ++sum;
}

asm(".globl _start; .type _start, %function; _start: .cfi_startproc; .cfi_undefined x30; mov x0, sp; adrp x1, bottom;"
    "str x0, [x1, :lo12:bottom]; mov x0, 100; bl flexible; mov x8, 93; mov x0, 0; svc 0; .cfi_endproc; .size _start, .-_start");
