#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

std::string in_bash(const std::string& line) {
  return Folder()
      .shell(
          "bash",
          "source <(stackpipe generate bash); COMP_WORDS=(" + line +
              R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _stackpipe stackpipe "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}")")
      .out;
}

std::string in_fish(const std::string& line) {
  return Folder()
      .shell("HOME=$PWD fish -c \"stackpipe generate fish | source; complete -C '" + line +
             "'\" | cut -f1 | xargs")
      .out;
}

TEST(Completion, OffersCommandsFlagsAndComponents) {
  for (const auto& [line, words] :
       std::map<std::string, std::string>{{"stackpipe conv", "convert"},
                                          {"stackpipe plugin n", "new"},
                                          {"stackpipe run --allow-ex", "--allow-exec"},
                                          {"stackpipe convert x --from gpu", "gpu_memory"},
                                          {"stackpipe top --filter sm", "smooth"},
                                          {"stackpipe plugin new x --kind w", "writer"},
                                          {"stackpipe explain flam", "flamegraph"}}) {
    EXPECT_EQ(in_bash(line), words + '\n');
    EXPECT_THAT(in_fish(line), StartsWith(words));
  }
}

TEST(Completion, WorksInZsh) {
  EXPECT_THAT(Folder()
                  .shell("stackpipe generate zsh > _stackpipe; zsh -f",
                         "fpath=(.); autoload _stackpipe; compadd() { echo $@ }; words=(stackpipe convert "
                         "--to ''); CURRENT=4; _stackpipe")
                  .out,
              StartsWith("-- chrome flamegraph "));
}

TEST(ManPage, RendersWithoutWarnings) {
  const Folder::Exit exit =
      Folder().shell("stackpipe generate man > s.1 && MANWIDTH=200 man --warnings -l s.1");
  EXPECT_THAT(exit.out, AllOf(HasSubstr("stackpipe plugin new NAME"), HasSubstr("-o,--output PATH")));
  EXPECT_EQ(exit.err, "");
}

}  // namespace
}  // namespace stackpipe::test
