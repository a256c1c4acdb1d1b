#include "core/text/strings.hpp"
#include "readers/shared/child.hpp"

namespace stackpipe {
namespace {

class Piped final : public Converter {
 public:
  Piped(const ChildSetup& setup, std::unique_ptr<Lookahead> source)
      : source_(std::move(source)), is_feeding_(setup.is_fed), child_(setup) {}

  std::size_t read(char* buffer, std::size_t size) override {
    while (output_.empty() && !child_.is_done()) {
      if (is_feeding_ && input_.empty()) take_input();
      output_ = child_.exchange(input_);
    }
    const std::size_t copied = output_.copy(buffer, size);
    output_.remove_prefix(copied);
    return copied;
  }

  [[nodiscard]] bool is_cut() const override { return source_->is_cut(); }
  [[nodiscard]] std::string warning() const override { return child_.warning(); }

 private:
  void take_input() {
    input_ = {block_.data(), source_->read(block_.data(), block_.size())};
    is_feeding_ = !input_.empty();
    if (!is_feeding_) child_.end_input();
  }

  std::unique_ptr<Lookahead> source_;
  bool is_feeding_;
  Child child_;
  std::string block_ = std::string(1 << 18, '\0');
  std::string_view input_;
  std::string_view output_;
};

}  // namespace

void pipe_through(Input& input, const ChildSetup& setup) {
  input.convert(
      std::string(base_name(setup.command.front())), setup.is_fed,
      [&](std::unique_ptr<Lookahead> bytes) { return std::make_unique<Piped>(setup, std::move(bytes)); });
}

}  // namespace stackpipe
