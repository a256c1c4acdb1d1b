#pragma once

#include "readers/json/parser.hpp"
#include "readers/samples/schema.hpp"

namespace stackpipe::samples {

/// Turns the JSON text of a record into a sample, or into a skipped line.
class RecordDecoder final : public RecordParser {
 public:
  RecordDecoder(const Schema& schema, Symbols& symbols) : schema_(schema), symbols_(symbols) {}

  void parse(const Lines& lines, Batch& out) override;
  /// Decodes a record that is already parsed from `text`.
  void decode(const JsonValue& record, std::string_view text, std::uint64_t line, Batch& out);

 private:
  void decode_sample(const JsonValue& fields, std::uint64_t line, Batch& out);
  FrameId frame_of(const JsonValue& frame);
  [[nodiscard]] ThreadText thread_of(const JsonValue* thread, std::string& name) const;
  LabelsId labels_of(const JsonValue& labels);
  void read_values(const JsonValue& fields, const Source& source, Batch& out);

  const Schema& schema_;
  Symbols& symbols_;
  JsonParser parser_{schema_.limits};
  FingerprintCache<FrameId> known_frames_;
  std::string frame_key_;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
};

}  // namespace stackpipe::samples
