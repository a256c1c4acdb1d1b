#pragma once

#include <vector>

#include "core/model/source.hpp"
#include "core/report/report.hpp"
#include "readers/partial/field_codec.hpp"

namespace stackpipe {

/// Saves or loads the fields of a report that reading fills in. They are part of checkpoints and partial
/// results, which users store.
template <typename Codec, typename AnyReport>
void transfer_reading(Codec& codec, AnyReport& report) {
  codec.list(report.inputs, [&](auto& input) {
    transfer_fields(codec, input.name, input.format, input.samples, input.records, input.lines, input.skipped,
                    input.threads, input.reader, input.is_baseline, input.is_piece);
    if (codec.has_version(3))
      transfer_fields(codec, input.fingerprint, input.run, input.skipped_prose, input.is_cut, input.partial,
                      input.origin.program, input.origin.date);
    codec.list(input.thread_keys, [&](auto& key) { codec.field(key); });
    if (input.is_piece)
      codec.list(input.range_edges, [&](auto& edge) { transfer_fields(codec, edge.first, edge.second); });
  });
  codec.list(report.unreadable,
             [&](auto& input) { transfer_fields(codec, input.name, input.cause, input.reader); });
  codec.list(report.first_skipped, [&](auto& skip) {
    transfer_fields(codec, skip.input, skip.line, skip.complaint, skip.is_offset);
  });
  codec.list(report.tallies, [&](auto& tally) { transfer_fields(codec, tally.first, tally.second); });
  codec.list(report.notes.remarks, [&](auto& text) { codec.field(text); });
  codec.list(report.notes.warnings, [&](auto& text) { codec.field(text); });
}

/// Derives the fields that version 3 of partial results and checkpoints added, as far as an older file
/// allows.
void migrate_to_version3(std::vector<Source>& sources, Report& report);

}  // namespace stackpipe
