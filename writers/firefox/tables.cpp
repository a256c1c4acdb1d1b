#include "writers/firefox/tables.hpp"

#include <array>
#include <utility>

#include "readers/firefox/own_files.hpp"

namespace stackpipe::firefox_output {
namespace {

/// Returns the row of `key`, and calls `add` to make it if there is none.
template <typename Key, typename Add>
std::size_t find_or_add(std::map<Key, std::size_t>& rows, const std::type_identity_t<Key>& key, Add add) {
  const auto [entry, is_new] = rows.try_emplace(key);
  if (is_new) entry->second = add();
  return entry->second;
}

Json line_or_null(std::uint32_t line) { return line > 0 ? Json(line) : Json::null(); }

}  // namespace

Table::Table(ColumnStore& store, std::vector<std::string_view> columns)
    : store_(store), columns_(std::move(columns)), first_queue_(store.columns) {
  store.columns += columns_.size();
}

std::size_t Table::add(std::initializer_list<Json> cells) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (rows_ > 0) store_.queues.append(first_queue_ + column, ",");
    store_.queues.append(first_queue_ + column, std::data(cells)[column].text());
  }
  return rows_++;
}

void Table::write(Output& out, Json::Members more) const {
  more.emplace_back("length", rows_);
  out << Json::object_start(more);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    out << (column == 0 ? "\n\"" : ",\n\"") << columns_[column] << "\":[";
    SpillQueues::Cursor cursor(store_.queues, first_queue_ + column);
    for (std::string_view block; !(block = cursor.next_block()).empty();) out << block;
    out << ']';
  }
  out << '}';
}

SharedTables::SharedTables(const ProfileTables& profile, ColumnStore& store)
    : profile_(profile),
      stacks_(store, {"frame", "prefixOffset"}),
      frames_(store, {"func", "line", "inlineDepth", "nativeSymbol", "category", "subcategory", "address",
                      "column", "innerWindowID", "originalLocation"}),
      functions_(store, {"name", "isJS", "resource", "source", "lineNumber", "relevantForJS", "columnNumber",
                         "originalLocation"}),
      symbols_(store, {"name", "libIndex", "address", "functionSize"}),
      resources_(store, {"name", "lib", "type", "host"}),
      sources_(store, {"filename", "startLine", "startColumn", "id", "sourceMapURL", "content"}),
      locations_(store, {"source", "line", "column"}) {}

Json SharedTables::categories() {
  // The profiler needs a grey category as its default. The others are in the order of CodeKind.
  using Category = std::pair<const char*, const char*>;
  constexpr std::array all{Category{"Other", "grey"}, Category{"User", "yellow"},
                           Category{"Kernel", "orange"}, Category{"JIT", "green"}};
  return Json::array_of(all, [](const Category& category) {
    return Json::object(
        {{"name", category.first}, {"color", category.second}, {"subcategories", Json::array({"Other"})}});
  });
}

std::size_t SharedTables::row_of(StackId stack) {
  if (nodes_[stack].end > 0) return nodes_[stack].end - 1;
  if (stack == StackId::empty) {
    const std::size_t row = stacks_.add({add_frame({firefox::empty_stack_name}, 0, Json::null()), 0});
    nodes_[stack].end = row + 1;
    return row;
  }
  missing_.clear();
  for (StackId at = stack; at != StackId::empty && nodes_[at].end == 0; at = profile_.stacks.parent(at))
    missing_.push_back(at);
  std::size_t row = 0;
  while (!missing_.empty()) {
    row = add_stack(missing_.back());
    missing_.pop_back();
  }
  return row;
}

std::size_t SharedTables::add_stack(StackId stack) {
  const StackId parent = profile_.stacks.parent(stack);
  const FrameId id = profile_.stacks.key(stack);
  const FrameText frame = profile_.symbols.frame(id);
  const Node caller = parent == StackId::empty ? Node{.outer = id} : nodes_[parent];
  Node node = frame.inlined ? Node{0, caller.inline_depth + 1, caller.outer} : Node{.outer = id};
  const std::size_t frame_row = find_or_add(frame_rows_, {id, node.inline_depth, node.outer}, [&] {
    return add_frame(frame, node.inline_depth,
                     frame.inlined ? symbol_row(profile_.symbols.frame(node.outer)) : Json::null());
  });
  node.end = stacks_.size() + 1;
  nodes_[stack] = node;
  return stacks_.add({frame_row, caller.end > 0 ? node.end - caller.end : 0});
}

std::size_t SharedTables::add_frame(const FrameText& frame, std::uint32_t inline_depth, const Json& symbol) {
  // The profiler keeps a depth in one byte.
  return frames_.add({function_row(frame), line_or_null(frame.line), std::min(inline_depth, 255U), symbol,
                      1 + static_cast<int>(frame.kind), 0, -1, Json::null(), 0, Json::null()});
}

std::size_t SharedTables::function_row(const FrameText& frame) {
  const bool is_jit = frame.kind == CodeKind::jit;
  return find_or_add(function_rows_, {frame.name, frame.module, frame.file, frame.start_line, is_jit}, [&] {
    return functions_.add({string_row(frame.name), is_jit,
                           frame.module.empty() ? Json(-1) : Json(module_row(frame.module)),
                           frame.file.empty() ? Json::null() : Json(source_row(frame.file)),
                           line_or_null(frame.start_line), false, Json::null(), Json::null()});
  });
}

Json SharedTables::symbol_row(const FrameText& outer) {
  if (outer.module.empty()) return Json::null();
  return find_or_add(symbol_rows_, {outer.name, outer.module}, [&] {
    return symbols_.add({string_row(outer.name), module_row(outer.module), 0, Json::null()});
  });
}

std::size_t SharedTables::module_row(std::string_view module) {
  return find_or_add(module_rows_, module, [&] {
    constexpr int library_type = 1;
    const std::string_view name = module.substr(module.rfind('/') + 1);
    libraries_.push_back(Json::object({{"name", Json::lossless(name)},
                                       {"path", Json::lossless(module)},
                                       {"debugName", Json::lossless(name)},
                                       {"debugPath", Json::lossless(module)},
                                       {"arch", ""},
                                       {"breakpadId", ""},
                                       {"codeId", Json::null()}}));
    return resources_.add({string_row(name), resources_.size(), library_type, Json::null()});
  });
}

std::size_t SharedTables::source_row(std::string_view file) {
  return find_or_add(source_rows_, file, [&] {
    return sources_.add({string_row(file), 1, 1, Json::null(), Json::null(), Json::null()});
  });
}

std::size_t SharedTables::string_row(std::string_view text) {
  return find_or_add(string_rows_, text, [&] {
    strings_.push_back(text);
    return strings_.size() - 1;
  });
}

void SharedTables::write(Output& out) const {
  out << "\"libs\":" << Json::array(libraries_).text() << ",\n\"shared\":{";
  for (const auto& [key, table] : {std::pair{"stackTable", &stacks_}, std::pair{"frameTable", &frames_},
                                   std::pair{"funcTable", &functions_}, std::pair{"nativeSymbols", &symbols_},
                                   std::pair{"resourceTable", &resources_}, std::pair{"sources", &sources_},
                                   std::pair{"sourceLocationTable", &locations_}}) {
    out << "\n\"" << key << "\":";
    table->write(out);
    out << ',';
  }
  out << "\n\"stringArray\":[";
  for (const std::string_view& text : strings_)
    out << (&text == strings_.data() ? "\n" : ",\n") << Json::lossless(text).text();
  out << "]}";
}

}  // namespace stackpipe::firefox_output
