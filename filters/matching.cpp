// The filters that act on the frames that a pattern matches: focus, ignore, hide and reroot.
#include "filters/builtin.hpp"
#include "filters/shared/frame_matcher.hpp"

namespace stackpipe {
namespace {

class MatchingFilter : public Filter {
 public:
  MatchingFilter(const Options& options, ProfileTables& profile)
      : profile(profile), matcher(options, profile), results(profile, StackId::empty) {}

  [[nodiscard]] bool has_matched() const override { return matcher.has_matched(); }

 protected:
  ProfileTables& profile;
  FrameMatcher matcher;
  StackMap<StackId> results;
};

template <bool KeepsMatches>
class Choose final : public MatchingFilter {
 public:
  using MatchingFilter::MatchingFilter;

  void push(const Sample& sample, Outlet& out) override {
    if (matcher.matches_any(sample.stack) != KeepsMatches) return out.drop(sample);
    out.pass(sample, sample.stack);
  }
};

class Hide final : public MatchingFilter {
 public:
  using MatchingFilter::MatchingFilter;

  void push(const Sample& sample, Outlet& out) override {
    out.pass(sample, results.get(sample.stack, [&](StackId caller, StackId stack) {
      return matcher.matches_leaf(stack) ? caller : profile.stacks.child(caller, profile.stacks.key(stack));
    }));
  }
};

class Reroot final : public MatchingFilter {
 public:
  using MatchingFilter::MatchingFilter;

  void push(const Sample& sample, Outlet& out) override {
    const StackId rerooted = results.get(sample.stack, [&](StackId caller, StackId stack) {
      const bool is_inside = caller != StackId::empty || matcher.matches_leaf(stack);
      return is_inside ? profile.stacks.child(caller, profile.stacks.key(stack)) : StackId::empty;
    });
    if (rerooted != StackId::empty) return out.pass(sample, rerooted);
    Sample outside = sample;
    outside.stack = StackId::empty;
    out.drop(outside);
  }
};

template <typename Kind>
FilterType matching_filter(const std::string& name, const std::string& summary, const std::string& example) {
  return {.about = {.name = name,
                    .summary = summary,
                    .example = name + ": " + example,
                    .options = FrameMatcher::options("An RE2 pattern, found anywhere in the text.")},
          .needs = FrameMatcher::needs,
          .make = make_filter<Kind>};
}

}  // namespace

FilterType focus_filter() {
  return matching_filter<Choose<true>>("focus", "Keeps only the samples that have a matching frame",
                                       "'^checkout::'");
}

FilterType ignore_filter() {
  return matching_filter<Choose<false>>("ignore", "Drops the samples that have a matching frame",
                                        "'epoll_wait|futex'");
}

FilterType hide_filter() {
  return matching_filter<Hide>("hide", "Removes matching frames, and gives their time to their callers",
                               "{match: libstdc, field: module}");
}

FilterType reroot_filter() {
  return matching_filter<Reroot>(
      "reroot", "Starts each stack at its outermost match, and drops those with none", "'^handle_request$'");
}

}  // namespace stackpipe
