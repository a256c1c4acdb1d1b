#include <fmt/core.h>

#include "core/component/registry.hpp"

namespace stackpipe {

OpenedInput open_input(const ReaderType& type, const OpenRequest& request) {
  const Head& head = request.head;
  if (type.about.has_no_file) return type.open(request);
  if (head.is_whole_input() && head.text().find_first_not_of(" \t\r\n") == npos) {
    request.fail("it is empty, and so holds no samples");
  }
  const Match& best = request.best_match;
  const bool has_custom_format =
      type.has_custom_format ||
      (!type.sniff && best.likeness >= Likeness::possible && best.reader->has_custom_format);
  if (best.likeness < Likeness::certain) {
    if (const ForeignFormat* format = request.registry.foreign_format_of(head, !has_custom_format)) {
      request.fail(fmt::format("this is {}, which {} does not read{}{}", format->name,
                               type.sniff ? type.about.name : "stackpipe", format->advice.empty() ? "" : "; ",
                               format->advice));
    }
  }
  if (type.sniff && best.reader != &type && best.likeness >= Likeness::likely &&
      type.sniff(head) <= Likeness::possible) {
    request.fail(fmt::format("this looks like the format {0}, not {1}; use the reader {0}, or auto",
                             best.reader->about.name, type.about.name));
  }
  return type.open(request);
}

}  // namespace stackpipe
