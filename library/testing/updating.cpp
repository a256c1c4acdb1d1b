#include "core/files/file.hpp"
#include "core/files/paths.hpp"
#include "core/io/output.hpp"
#include "core/text/escape.hpp"
#include "library/plan/named_files.hpp"
#include "library/testing/pipeline_tests.hpp"
#include "pipeline/printing.hpp"

namespace stackpipe {
namespace {

struct Edit {
  std::size_t start;
  std::size_t end;
  std::string text;
};

/// Edits the `expect` of a test in YAML text. yaml-cpp tells only where a node starts, so its end is found
/// here, and the caller checks the result.
class Editor {
 public:
  explicit Editor(std::string_view text) : text_(text), line_end_(contains(text, "\r\n") ? "\r\n" : "\n") {}

  [[nodiscard]] Edit edit_for(const Tree& test, const std::string& stacks) const {
    const Tree* const expect = find_child(test, "expect");
    const Tree& anchor = expect != nullptr ? *expect : test.back().second;
    const Position key = position_of(anchor.data().key_place);
    const std::size_t start = offset_of(key);
    if (text_.substr(offset_of(position_of(test.data().place))).starts_with('{')) {
      const std::string value = json_string(stacks);
      if (expect == nullptr) return {start, start, "\"expect\": " + value + ", "};
      const std::size_t value_start = is(*expect, Setting::Kind::nothing)
                                          ? text_.find(':', start) + 1
                                          : offset_of(position_of(expect->data().place));
      return {value_start, end_of_flow_scalar(value_start),
              (is(*expect, Setting::Kind::nothing) ? " " : "") + value};
    }
    const std::string indent(key.column - 1, ' ');
    const std::size_t end = end_of_block(start, indent.size());
    std::string block = "expect: " + block_of(stacks, indent + "  ");
    const std::string_view first_line = line_at(text_.substr(start), 0);
    if (const std::size_t mark = first_line.rfind(" #");
        expect != nullptr && mark != npos && !contains(expect->data().text, first_line.substr(mark, 3)))
      block.insert(std::min(block.size(), block.find(line_end_)), first_line.substr(mark));
    return expect != nullptr ? Edit{start, end, block} : Edit{end, end, line_end_ + indent + block};
  }

 private:
  [[nodiscard]] std::size_t offset_of(const Position& position) const {
    std::string_view rest = text_;
    for (std::size_t line = 1; line < position.line; ++line) take_until(rest, '\n');
    return std::min(text_.size(), text_.size() - rest.size() + position.column - 1);
  }

  /// The end of the last line that belongs to a key, without its line end.
  [[nodiscard]] std::size_t end_of_block(std::size_t start, std::size_t indent) const {
    std::string_view rest = text_.substr(start);
    std::string_view last = take_until(rest, '\n');
    while (!rest.empty()) {
      const std::string_view line = take_until(rest, '\n');
      if (trim(line).empty()) continue;
      if (line.find_first_not_of(' ') <= indent) break;
      last = line;
    }
    consume_suffix(last, "\r");
    return static_cast<std::size_t>(last.end() - text_.begin());
  }

  [[nodiscard]] std::size_t end_of_flow_scalar(std::size_t start) const {
    const char quote = start < text_.size() ? text_[start] : ' ';
    if (quote != '"' && quote != '\'') return std::min(text_.size(), text_.find_first_of(",}", start));
    std::size_t at = start + 1;
    for (; at < text_.size(); ++at) {
      if (quote == '"' ? text_[at] == '\\' : text_.substr(at).starts_with("''")) {
        ++at;
      } else if (text_[at] == quote) {
        break;
      }
    }
    return std::min(text_.size(), at + 1);
  }

  [[nodiscard]] std::string block_of(const std::string& stacks, const std::string& indent) const {
    std::string block = "|";
    for (std::string_view rest = stacks; !rest.empty();) {
      const std::string_view line = take_until(rest, '\n');
      if (printable(line) != line || line.starts_with(' ')) return yaml_scalar(stacks);
      block += line_end_ + indent + std::string(line);
    }
    return stacks.empty() ? "''" : block;
  }

  std::string_view text_;
  std::string line_end_;
};

bool is_same(const Tree& a, const Tree& b) {
  // A block at the very end of a file has a last line end only if the file does.
  const auto text_of = [](const Tree& node) {
    return std::string_view(node.data().text).substr(0, node.data().text.find_last_not_of('\n') + 1);
  };
  if (a.data().kind != b.data().kind || text_of(a) != text_of(b) || a.size() != b.size()) return false;
  auto next = b.begin();
  return std::all_of(a.begin(), a.end(), [&](const auto& child) {
    const Tree* const other = child.first.empty() ? &(next++)->second : find_child(b, child.first);
    return other != nullptr && is_same(child.second, *other);
  });
}

std::string edited_file(const Layer& layer, const std::vector<Update>& updates) {
  const auto refuse = [&] {
    return RunError(
        "cannot update " + (layer.path.empty() ? "a preset" : printable(layer.path)) +
        " in place, as it is no plain UTF-8 file or its tests use anchors; give them an expect_file");
  };
  if (layer.path.empty() || layer.path == "-") throw refuse();
  std::string text = read_whole_file(layer.path);
  const std::string mark = text.starts_with("\xEF\xBB\xBF") ? text.substr(0, 3) : "";
  text.erase(0, mark.size());
  if (text.find('\0') != npos) throw refuse();

  Tree wanted = layer.tree;
  std::vector<Edit> edits;
  auto declared = find_child(layer.tree, "tests")->begin();
  for (auto& [unused, test] : *find_child(wanted, "tests")) {
    const Tree* const original = &(declared++)->second;
    for (const Update& update : updates) {
      if (update.test->declaration != original) continue;
      edits.push_back(Editor(text).edit_for(*original, update.stacks));
      put_child(test, "expect", make_node(Setting::Kind::scalar, "", update.stacks));
    }
  }
  std::sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) { return a.start > b.start; });
  for (const Edit& edit : edits)
    text.replace(std::min(edit.start, text.size()), edit.end - edit.start, edit.text);
  try {
    if (is_same(parse_yaml(text, layer.path, true), wanted)) return mark + text;
  } catch (const UsageError&) {
    // The edit made the YAML invalid.
  }
  throw refuse();
}

void refuse_to_overwrite(const Update& update, const std::vector<PipelineTest>& all) {
  const std::string& path = update.test->expect_file;
  const auto refuse_if_same = [&](const std::string& other, const std::string& role) {
    if (!other.empty() && file_identity(other, Stream::input) == file_identity(path, Stream::output))
      throw RunError("cannot update " + printable(path) + ", which is " + role + " as well");
  };
  for (const PipelineTest& test : all) {
    for (const std::string& file : test.pipeline.files) refuse_if_same(file, "the pipeline");
    refuse_if_same(test.pipeline.readers[0].options.text("path"), "an input");
    if (&test != update.test) refuse_if_same(test.expect_file, "the expect_file of " + in_quotes(test.name));
  }
}

}  // namespace

void update_expectations(const Layer& layer, const std::vector<PipelineTest>& all,
                         const std::vector<Update>& updates) {
  std::vector<Update> in_place;
  for (const Update& update : updates)
    update.test->expect_file.empty() ? in_place.push_back(update) : refuse_to_overwrite(update, all);
  if (!in_place.empty()) write_whole_file(layer.path, edited_file(layer, in_place));
  for (const Update& update : updates) {
    if (!update.test->expect_file.empty()) write_whole_file(update.test->expect_file, update.stacks);
  }
}

}  // namespace stackpipe
