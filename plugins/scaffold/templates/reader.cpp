#include <stackpipe/plugin.hpp>

namespace sp = stackpipe::plugin;

class NewReader : public sp::Reader {
 public:
  static sp::About about() {
    return {.name = "new_plugin",
            .summary = "Lines of a count and a stack, such as '12 main > parse'",
            .example = "new_plugin: app.txt",
            .sample = "12 main > parse\n30 main > render\n",
            .options = {{.name = "arrow", .fallback = " > ", .help = "What stands between frames."}}};
  }

  // Lets stackpipe pick this reader by itself. Be certain only of what no other format looks like.
  static int sniff(std::string_view head) {
    const std::string_view line = head.substr(0, head.find('\n'));
    const std::size_t digits = line.find_first_not_of("0123456789");
    return digits > 0 && line.find(" > ") != line.npos && line[digits] == ' ' ? SP_CERTAIN : SP_UNLIKE;
  }

  explicit NewReader(const sp::Host& host) : Reader(host), arrow_(text("arrow")) {
    if (arrow_.empty()) reject("arrow", "arrow must not be empty");
    allow_splitting();  // Each line stands alone, so all cores can read.
  }

  void read(std::string_view line) override {
    const std::size_t space = line.find(' ');
    const auto count = parse_amount(line.substr(0, space));
    if (!count || space == line.npos) return skip("not COUNT STACK");
    std::vector<sp::Id> stack;
    for (std::size_t start = space + 1, end = 0; end != line.npos; start = end + arrow_.size()) {
      end = line.find(arrow_, start);
      stack.push_back(frame_id(line.substr(start, end - start)));
    }
    add(stack, {*count});
  }

 private:
  std::string arrow_;
};

STACKPIPE_PLUGIN("new_plugin", "0.1", NewReader)
