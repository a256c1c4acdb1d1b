#include "core/io/input.hpp"
#include "plugins/native/reader_instance.hpp"

namespace stackpipe::native {
namespace {

class SplitReader final : public RecordReader {
 public:
  SplitReader(std::shared_ptr<const Opening> opening, std::unique_ptr<ReaderInstance> cutter)
      : opening_(std::move(opening)), cutter_(std::move(cutter)) {}

  [[nodiscard]] std::size_t last_record_start(std::string_view lines) const override {
    return cutter_->find_cut(lines);
  }
  [[nodiscard]] bool can_start_anywhere() const override {
    return opening_->declaration.component.cut == nullptr;
  }
  [[nodiscard]] std::unique_ptr<RecordParser> make_parser() const override {
    return std::make_unique<ReaderInstance>(opening_);
  }

 private:
  std::shared_ptr<const Opening> opening_;
  std::unique_ptr<ReaderInstance> cutter_;
};

OpenedInput open(const Declaration& declaration, const OpenRequest& request) {
  const auto opening = std::make_shared<const Opening>(
      Opening{declaration, request.options, request.name, std::string(request.head.text()), request.symbols,
              request.limits, declaration.has(SP_SEEKS) ? &request.seekable() : nullptr,
              declaration.has(SP_SYMBOLIZE) ? std::make_unique<AddressFrames>(request) : nullptr});
  auto instance = std::make_unique<ReaderInstance>(opening);
  const Contents contents = instance->contents();
  if (declaration.has(SP_SEEKS)) return {contents, std::unique_ptr<RandomAccessReader>(std::move(instance))};
  if (instance->may_split()) return {contents, std::make_unique<SplitReader>(opening, std::move(instance))};
  return {contents, std::unique_ptr<StreamReader>(std::move(instance))};
}

Likeness sniff(const Declaration& declaration, std::string_view head) {
  const int likeness = Instance(declaration, nullptr).call(declaration.component.sniff, text_of(head));
  if (likeness == SP_DOUBTFUL) return Likeness::ambiguous;
  constexpr std::array levels{Likeness::none, Likeness::possible, Likeness::likely, Likeness::certain};
  return levels[std::clamp<int>(likeness, SP_UNLIKE, SP_CERTAIN)];
}

bool prepare_bytes(const Declaration& declaration, const RawInput& raw) {
  if (!raw.is_chosen && sniff(declaration, raw.input.bytes().peek(1 << 20)) < Likeness::likely) return false;
  raw.input.keep_bytes();
  return true;
}

}  // namespace

ReaderType reader_type(const SharedDeclaration& declaration) {
  ReaderType type{.about = about_of(declaration),
                  .sniff = nullptr,
                  .open = [declaration](const OpenRequest& request) { return open(*declaration, request); },
                  .sample = std::string(view(declaration->component.sample)),
                  .has_custom_format = !declaration->about.plugin.empty()};
  if (declaration->has(SP_IN_ORDER | SP_HAS_TIMES)) type.about.options.push_back(frequency_option());
  if (declaration->has(SP_HAS_TIMES)) type.about.options.push_back(max_gap_option());
  if (declaration->has(SP_SYMBOLIZE))
    type.about.options.insert(type.about.options.end(), {symbol_path_option(), inline_option()});
  if (declaration->component.sniff != nullptr)
    type.sniff = [declaration](const Head& head) { return sniff(*declaration, head.text()); };
  if (declaration->has(SP_READS_BYTES | SP_SEEKS))
    type.prepare_input = [declaration](const RawInput& raw) { return prepare_bytes(*declaration, raw); };
  return type;
}

}  // namespace stackpipe::native
