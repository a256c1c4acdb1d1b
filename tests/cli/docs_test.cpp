#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// The `code` in each cell of a Markdown table's row.
std::vector<std::string> code_cells(std::string_view row) {
  std::vector<std::string> cells;
  for (take_until(row, '`'); !row.empty(); take_until(row, '`')) cells.emplace_back(take_until(row, '`'));
  return cells;
}

TEST(Docs, TheFilterTablesAreTrue) {
  const std::string page = read_file(SOURCE_DIR "/docs/filters.md");
  std::size_t columns_checked = 0;
  for (std::string_view rest = page; !rest.empty();) {
    const std::string_view heading = take_until(rest, '\n');
    if (!heading.starts_with("| Before |")) continue;
    const std::vector<std::string> filters = code_cells(heading);
    std::vector<std::vector<std::string>> columns(filters.size() + 1);
    for (take_until(rest, '\n'); rest.starts_with('|');) {
      const std::vector<std::string> cells = code_cells(take_until(rest, '\n'));
      for (std::size_t i = 0; i < cells.size(); ++i) columns.at(i).push_back(cells[i]);
    }
    for (std::size_t i = 0; i < filters.size(); ++i, ++columns_checked) {
      std::string filter = filters[i];
      EXPECT_EQ(filtered(columns[0], {filter.replace(filter.find(": "), 2, "=")}), columns[i + 1])
          << filters[i];
    }
  }
  EXPECT_GE(columns_checked, 3);
}

TEST(Docs, TheReferenceIsUpToDate) {
  EXPECT_TRUE(Folder().shell("stackpipe generate reference").out ==
              read_file(SOURCE_DIR "/docs/reference.md"))
      << "run: build/stackpipe generate reference > docs/reference.md";
}

TEST(Docs, TheReadmesPipelineGivesTheReadmesSummary) {
  const std::string readme = read_file(SOURCE_DIR "/README.md");
  const std::size_t start = readme.find("version: 1");
  const Folder folder;
  folder.write("p.yaml", readme.substr(start, readme.find("```", start) - start));
  const Folder::Exit exit = folder.shell("ln -s '" SOURCE_DIR "/examples' . && stackpipe run p.yaml");
  ASSERT_EQ(exit.status, 0);
  EXPECT_THAT(readme, HasSubstr("```\n" + exit.err.substr(0, exit.err.find("wrote"))));
}

TEST(Docs, NameEveryFlagOfThePluginInterface) {
  const std::string header = read_file(SOURCE_DIR "/plugins/include/stackpipe/plugin.h");
  const std::string guide = read_file(SOURCE_DIR "/docs/plugins.md");
  // These are no flags, but the version, an unknown number, and the kinds of option and component.
  const std::set<std::string> others{"SP_INTERFACE", "SP_UNKNOWN", "SP_TEXT",   "SP_TEXTS",
                                     "SP_FLAG",      "SP_INTEGER", "SP_NUMBER", "SP_CHOICE",
                                     "SP_READER",    "SP_FILTER",  "SP_WRITER"};
  for (std::size_t at = header.find("SP_"); at != npos; at = header.find("SP_", at + 1)) {
    const std::string name =
        header.substr(at, header.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", at) - at);
    EXPECT_TRUE(others.contains(name) || contains(guide, '`' + name + '`')) << name;
  }
}

}  // namespace
}  // namespace stackpipe::test
