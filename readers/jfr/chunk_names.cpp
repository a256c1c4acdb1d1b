#include "readers/jfr/chunk_names.hpp"

#include "core/text/strings.hpp"

namespace stackpipe::jfr {
namespace {

/// Returns `java.lang.String[]` for `[Ljava/lang/String;`, and `byte[]` for `[B`.
std::string java_name(std::string_view name) {
  std::string brackets;
  while (consume_prefix(name, "[")) brackets += "[]";
  constexpr std::string_view codes = "BCDFIJSZ";
  constexpr std::array primitives{"byte", "char", "double", "float", "int", "long", "short", "boolean"};
  if (!brackets.empty() && name.size() == 1 && contains(codes, name))
    return primitives.at(codes.find(name)) + brackets;
  if (!brackets.empty() && consume_suffix(name, ";")) consume_prefix(name, "L");
  return replaced(name, "/", ".") + brackets;
}

/// async-profiler records native frames too.
CodeKind kind_of_frame(std::string_view description) {
  return description == "Kernel" ? CodeKind::kernel : description == "C++" ? CodeKind::native : CodeKind::jit;
}

}  // namespace

std::optional<Object> ChunkNames::find(Reference reference) const {
  if (reference.type == nullptr) return std::nullopt;
  return Object::constant(chunk_, previous_, *reference.type, reference.key);
}

std::optional<NodeId> ChunkNames::stack(Reference reference) {
  const auto [entry, is_new] = stacks_.try_emplace(reference.key);
  if (is_new) entry->second = read_stack(reference);
  return entry->second;
}

std::optional<NodeId> ChunkNames::read_stack(Reference reference) {
  std::vector<FrameId> frames;
  const std::optional<Object> stack = find(reference);
  // The key 0 stands for no stack.
  if (!stack) return reference.key == 0 ? std::optional(NodeId::root) : std::nullopt;
  Cursor in = stack->start();
  const Field* const field = stack->seek("frames", in);
  if (field == nullptr || !field->is_array || field->is_constant || field->type->fields.empty())
    in.fail("is a stack without a list of frames");
  for (std::uint64_t left = in.count(); left > 0; --left) {
    if (!add_frame(in, *field->type, frames)) return std::nullopt;
  }
  if (stack->number("truncated") != 0) frames.push_back(symbols_.intern(FrameText{truncated_name}));
  std::ranges::reverse(frames);
  return tree_.extend(NodeId::root, frames);
}

bool ChunkNames::add_frame(Cursor& in, const Type& type, std::vector<FrameId>& frames) {
  Reference called;
  Reference kind;
  std::int32_t line = 0;
  for (const Field& field : type.fields) {
    const std::uint64_t value = read_number(in, field);
    if (field.name == "method") called = {field.type, value};
    if (field.name == "type") kind = {field.type, value};
    if (field.name == "lineNumber") line = std::max(static_cast<std::int32_t>(value), 0);
  }
  const std::optional<Method>& found = method(called);
  if (!found || found->is_hidden) return found.has_value();
  const auto [entry, is_new] = frames_.try_emplace({called.key, static_cast<std::uint64_t>(line), kind.key});
  if (is_new) {
    const std::optional<Object> described = find(kind);
    entry.value() = symbols_.intern(FrameText{.name = found->name,
                                              .line = static_cast<std::uint32_t>(line),
                                              .kind = kind_of_frame(described ? described->text() : "")});
  }
  frames.push_back(entry->second);
  return true;
}

const std::optional<ChunkNames::Method>& ChunkNames::method(Reference reference) {
  const auto [entry, is_new] = methods_.try_emplace(reference.key);
  const std::optional<Object> method = is_new ? find(reference) : std::nullopt;
  if (method) {
    const std::optional<Object> owner = method->object("type");
    // async-profiler's kernel frames have no class.
    const std::string owner_name = owner ? replaced(owner->text("name"), "/", ".") : "";
    entry->second = {owner_name + (owner_name.empty() ? "" : ".") + method->text("name"),
                     method->number("hidden") != 0};
  } else if (is_new && !chunk_.is_cut()) {
    // The JVM loses a method whose class was unloaded at the wrong moment.
    entry->second = {"[unknown]"};
  }
  return entry->second;
}

ThreadId ChunkNames::thread(Reference reference, std::size_t source) {
  const auto [entry, is_new] = threads_.try_emplace({reference.key, source});
  if (!is_new) return entry->second;
  ThreadText text{id_at<SourceId>(source)};
  std::string name;
  if (const std::optional<Object> thread = find(reference)) {
    const auto java_id = static_cast<std::int64_t>(thread->number("javaThreadId"));
    name = thread->text(java_id > 0 ? "javaName" : "osName");
    text.tid = java_id > 0 ? java_id : static_cast<std::int64_t>(thread->number("osThreadId"));
    if (java_id <= 0 && text.tid > 0 && text.tid < system_thread_offset &&
        survey_.java_thread_ids.contains(text.tid))
      text.tid += system_thread_offset;
    text.name = name;
  }
  return entry->second = symbols_.intern(text);
}

bool ChunkNames::is_state(Reference state, std::string_view name) const {
  const std::optional<Object> found = find(state);
  return found && found->text() == name;
}

LabelsId ChunkNames::labels(Reference state, std::string_view usual_state, Reference object_class) {
  const auto [entry, is_new] = labels_.try_emplace({state.type, state.key, usual_state, object_class.key});
  if (!is_new) return entry->second;
  Labels labels;
  const std::optional<Object> own_state = find(state);
  const std::string state_text = own_state ? own_state->text() : std::string(usual_state);
  std::string_view state_name = state_text;
  consume_prefix(state_name, "STATE_");
  if (!state_name.empty()) labels.emplace_back("state", state_name);
  if (const std::optional<Object> type = find(object_class))
    labels.emplace_back("class", java_name(type->text("name")));
  return entry->second = symbols_.intern(std::move(labels));
}

}  // namespace stackpipe::jfr
