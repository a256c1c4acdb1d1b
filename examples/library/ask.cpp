// Loads two profiles once, and asks them several questions:  ask OLD NEW
#include <iostream>
#include <stackpipe/profile.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw stackpipe::Error("usage: ask OLD NEW", 2);
  const stackpipe::Profile profile = stackpipe::load({argv[2]});
  for (const auto& row : profile.filter("focus=^parse").top({.limit = 5}))
    std::cout << row.name << ' ' << row.self << '\n';
  profile.write("flame.svg");
  profile.compared_with(stackpipe::load({argv[1]})).write("changes.svg");
} catch (const stackpipe::Error& error) {
  std::cerr << error.what() << '\n';
  return error.exit_status();
}
