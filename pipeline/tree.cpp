#include "pipeline/tree.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_weight = 1 << 24;
constexpr std::size_t weight_of_a_node = 64;

/// yaml-cpp's own node graph keeps duplicate keys and lets aliases loop, so the tree is built from events.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string origin, bool is_file, std::size_t& weight)
      : origin_(std::move(origin)), is_file_(is_file), weight_(weight) {}

  [[nodiscard]] std::string place(const YAML::Mark& mark) const {
    if (!is_file_) return origin_;
    return fmt::format("{}:{}:{}", origin_, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1);
  }

  Tree result() { return root_ ? *root_ : make_node(Kind::nothing, place(YAML::Mark())); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // A last `---` opens a document with nothing in it, which loses nothing.
    if (!root_) close(begin(mark, Kind::nothing, anchor));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,"))
      reject_at(place(mark), "to YAML, " + in_quotes(tag) + " is a tag; put the text in quotes");
    close(begin(mark, Kind::scalar, anchor, value));
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) reject_at(place(mark), "an alias stands inside what it refers to");
    check_limits(mark, found->second.weight, found->second.height);
    close(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin(mark, Kind::list, anchor));
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin(mark, Kind::map, anchor));
  }

  void OnSequenceEnd() override { close_innermost(); }
  void OnMapEnd() override { close_innermost(); }

 private:
  struct Node {
    Tree tree;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t weight = 0;  ///< The approximate size in bytes, with all descendants.
    std::size_t height = 1;
    std::optional<Setting> waiting_key{};
  };

  void check_limits(const YAML::Mark& mark, std::size_t weight, std::size_t height) {
    weight_ += weight;
    if (weight_ > most_weight)
      reject_at(place(mark), "with its aliases, the pipeline is past the limit of 16 MiB");
    if (open_.size() + height > deepest_nesting) {
      reject_at(
          place(mark),
          fmt::format(
              "nesting is past the limit of {} levels, and no pipeline needs more; is a bracket left open?",
              deepest_nesting));
    }
  }

  Node begin(const YAML::Mark& mark, Kind kind, YAML::anchor_t anchor, const std::string& text = {}) {
    if (root_) reject_at(place(mark), "a second YAML document starts here, and a pipeline is one");
    const std::size_t weight = weight_of_a_node + text.size();
    check_limits(mark, weight, 1);
    return {make_node(kind, place(mark), text), anchor, weight};
  }

  void close_innermost() {
    Node node = std::move(open_.back());
    open_.pop_back();
    if (is(node.tree, Kind::map)) merge_inherited(node.tree);
    close(std::move(node));
  }

  void close(Node node) {
    if (const auto anchor = std::exchange(node.anchor, YAML::NullAnchor))
      anchors_.insert_or_assign(anchor, node);
    if (open_.empty()) {
      root_ = node.tree;
      return;
    }
    Node& parent = open_.back();
    parent.weight += node.weight;
    parent.height = std::max(parent.height, node.height + 1);
    if (is(parent.tree, Kind::list)) {
      add_child(parent.tree, "", Tree()).swap(node.tree);
    } else if (parent.waiting_key) {
      node.tree.data().key_place = parent.waiting_key->place;
      if (is(node.tree, Kind::nothing)) node.tree.data().place = parent.waiting_key->place;
      add_child(parent.tree, parent.waiting_key->text, Tree()).swap(node.tree);
      parent.waiting_key.reset();
    } else {
      check_key(parent.tree, node.tree.data());
      parent.waiting_key = node.tree.data();
    }
  }

  static void check_key(Tree& map, const Setting& key) {
    if (key.kind != Kind::scalar) reject_at(key.place, "a key must be a plain name");
    if (const Tree* earlier = find_child(map, key.text)) {
      reject_at(key.place, fmt::format("duplicate key {}, first given at {}", in_quotes(key.text),
                                       earlier->data().key_place));
    }
  }

  static void merge_inherited(Tree& map) {
    const Tree* const marked = find_child(map, "<<");
    if (marked == nullptr) return;
    Tree parents = is(*marked, Kind::list) ? *marked : Tree();
    if (!is(*marked, Kind::list)) add_child(parents, "", *marked);
    map.erase("<<");
    for (const auto& [unused, parent] : parents) {
      if (!is(parent, Kind::map)) reject_at(parent.data().place, "<< takes a map or a list of maps");
      for (const auto& [key, value] : parent) {
        if (find_child(map, key) == nullptr) add_child(map, key, value);
      }
    }
  }

  std::string origin_;
  bool is_file_;
  std::size_t& weight_;
  std::vector<Node> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::optional<Tree> root_;
};

bool is_indented_by_tab(std::string_view line) {
  return contains(line.substr(0, line.size() - trim_left(line).size()), "\t");
}

std::string explain_syntax_error(const YAML::Exception& error, std::string_view line) {
  std::string cause = "this is not valid YAML: " + printable(error.msg);
  if (is_indented_by_tab(line)) return cause + "; indent with spaces, not tabs";

  if (error.msg == YAML::ErrorMsg::UNKNOWN_ANCHOR) return cause + "; a glob that starts with * needs quotes";
  if (error.msg.starts_with(YAML::ErrorMsg::INVALID_ESCAPE))
    return cause + "; put a pattern in single quotes";
  if (contains(line, "${")) return cause + "; inside { } or [ ], a text with ${...} needs quotes";
  if (line.starts_with("```")) return cause + "; remove the Markdown fence";
  if (line.ends_with(": -") || contains(line, ": -,") || contains(line, ": - ")) {
    return cause + "; write \"-\" in quotes for standard input or output";
  }
  return cause;
}

}  // namespace

std::vector<const Tree*> items_of(const Tree& node) {
  if (!is(node, Kind::list) && !is(node, Kind::nothing)) return {&node};
  std::vector<const Tree*> items;
  for (const auto& [unused, item] : node) items.push_back(&item);
  return items;
}

void set_home(Tree& tree, const std::string& home) {
  if (is(tree, Kind::scalar)) tree.data().home = home;
  for (auto& [key, child] : tree) set_home(child, home);
}

Position position_of(const std::string& place) {
  const std::size_t second = place.rfind(':');
  const std::size_t first = second == npos || second == 0 ? npos : place.rfind(':', second - 1);
  if (first == npos) return {place};
  const auto line = parse_integer<std::size_t>(std::string_view(place).substr(first + 1, second - first - 1));
  const auto column = parse_integer<std::size_t>(std::string_view(place).substr(second + 1));
  return line && column ? Position{place.substr(0, first), *line, *column} : Position{place};
}

Tree parse_yaml(std::string_view text, const std::string& origin, bool is_file, std::size_t* weight) {
  std::size_t own_weight = 0;
  TreeBuilder builder(origin, is_file, weight != nullptr ? *weight : own_weight);
  // yaml-cpp takes a quote that is never closed as closed at the end, unless more lines follow.
  std::istringstream stream{std::string(text) + "\n..."};
  try {
    YAML::Parser parser(stream);
    // Bounded, as yaml-cpp finds empty documents without end in some broken input.
    for (int documents = 0; documents < 100 && parser.HandleNextDocument(builder); ++documents) {
    }
    if (parser)
      reject_at(builder.place(YAML::Mark()), "this is not valid YAML: there is a stray comma or bracket");
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      reject_at(builder.place(error.mark), "this is not valid YAML: a quote above is never closed");
    }
    reject_at(builder.place(error.mark),
              explain_syntax_error(error, line_at(text, std::max(error.mark.line, 0))));
  }
  return builder.result();
}

}  // namespace stackpipe
