#pragma once

#include <mutex>
#include <stackpipe/tools.hpp>

#include "library/plan/plan.hpp"
#include "library/session.hpp"

namespace stackpipe {

/// The samples behind a `Profile`. It takes the same steps as a run, but loads once and writes many times.
class LoadedProfile {
 public:
  /// Reads the inputs of `readers`, and keeps all that any filter or writer could need.
  LoadedProfile(std::shared_ptr<const Session> session, Pipeline readers, bool keeps_times,
                const Control& control);

  /// Reads two profiles, each after its filters, as the sides of a comparison.
  static std::shared_ptr<LoadedProfile> compare(std::array<std::shared_ptr<LoadedProfile>, 2> sides,
                                                const std::array<std::vector<std::string>, 2>& filters,
                                                const Control& control);

  /// The checked pipeline that applies these filters and this writer to the loaded samples.
  [[nodiscard]] Pipeline pipeline_for(const Conversion& conversion) const;

  /// Filters and writes. If `text` is given, the output goes there.
  Report write(const Pipeline& pipeline, const Control& control, std::string* text, bool force = false);

  using MakeWriter = decltype(WriterType::make);
  /// As `write`, with a writer of the caller's own. It gets the options of the conversion's writer, and that
  /// writer's needs unless others are given.
  Report query(const Conversion& conversion, const std::optional<Needs>& needs, MakeWriter make,
               const Control& control);

  /// What was kept of the inputs, and so the most that a query may need.
  [[nodiscard]] Needs everything() const;

  [[nodiscard]] const Session& session() const { return *session_; }
  [[nodiscard]] const Report& report() const { return collection_.report; }

 private:
  struct Opened {
    std::string name;
    Contents contents;
  };

  std::shared_ptr<SampleStore> samples_for(const Plan& plan);

  std::shared_ptr<const Session> session_;
  Pipeline readers_;
  bool keeps_times_;
  std::vector<PlannedInput> inputs_;
  std::vector<Opened> opened_;  ///< Each write checks that its components suit these.
  Collection collection_;
  std::shared_ptr<SampleStore> samples_;
  std::shared_ptr<SampleStore> sums_;  ///< Made when a writer first needs no times, as they replay faster.
  std::shared_ptr<std::array<ReaderType, 2>> side_readers_;  ///< The types of a comparison's `readers_`.
  /// Filters add to the tables, so writes take turns. A visitor of samples may ask for another write.
  std::recursive_mutex mutex_;
};

}  // namespace stackpipe
