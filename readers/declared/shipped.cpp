
#include "readers/declared/declared.hpp"

namespace stackpipe::declared {

std::vector<std::string_view> shipped_formats() {
  return {
#include "readers/declared/formats/bcc_profile.format.yaml.inc"
      ,
#include "readers/declared/formats/bcc_offcputime.format.yaml.inc"
      ,
#include "readers/declared/formats/gdb.format.yaml.inc"
      ,
#include "readers/declared/formats/eu_stack.format.yaml.inc"
      ,
#include "readers/declared/formats/py_spy_dump.format.yaml.inc"
      ,
#include "readers/declared/formats/macos_sample.format.yaml.inc"
      ,
  };
}

}  // namespace stackpipe::declared
