// Picks a reader by an input's content, and a writer by a path's ending.
#include "core/component/registry.hpp"
#include "core/io/compression.hpp"

namespace stackpipe {

Match Registry::best_reader_for(const Head& head) const {
  for (const ReaderType& reader : readers_) {
    if (reader.definition && !reader.about.plugin.empty() && reader.sniff &&
        reader.sniff(head) == Likeness::certain)
      return {&reader, Likeness::certain};
  }
  Match best;
  for (const ReaderType& reader : readers_) {
    const Likeness likeness = reader.sniff ? reader.sniff(head) : Likeness::none;
    // The most permissive readers come last, and are the best guess for an ambiguous file.
    if (likeness > best.likeness || (likeness == best.likeness && likeness == Likeness::ambiguous))
      best = {&reader, likeness};
    if (best.likeness == Likeness::certain) break;
  }
  return best;
}

const ForeignFormat* Registry::foreign_format_of(const Head& head, bool includes_profiles) const {
  for (const ForeignFormat& format : foreign_formats_) {
    if ((includes_profiles || !format.is_profile) && format.matches(head)) return &format;
  }
  return nullptr;
}

const WriterType* Registry::writer_for(std::string_view path) const {
  const std::string name = to_lower(without_compression_ending(path));
  const WriterType* best = nullptr;
  std::size_t longest = 0;
  for (const WriterType& writer : writers_) {
    for (const std::string& ending : writer.endings) {
      if (ending.size() <= longest || !name.ends_with(ending)) continue;
      best = &writer;
      longest = ending.size();
    }
  }
  return best;
}

}  // namespace stackpipe
