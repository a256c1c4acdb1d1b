#include "cli/program.hpp"

int main(int argc, char** argv) { return stackpipe::run_program(argc, argv); }
