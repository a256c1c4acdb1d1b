#include "writers/chrome/reserved_names.hpp"

#include <set>

#include "core/text/strings.hpp"

namespace stackpipe::chrome {
namespace {

// Found by loading a slice under each of the event names that Chrome DevTools' trace engine knows, and
// keeping those that broke the load or vanished. `Profile` and `CpuProfile` do that to speedscope.
constexpr std::string_view reserved =
    "AbortPostTaskCallback ActivateLayerTree BeginMainThreadFrame BeginRemoteFontLoad CommitLoad "
    "CompositeLayers CpuProfile DOMStats FireIdleCallback FrameCommittedInBrowser FunctionCall "
    "InteractiveTime InvalidateLayout LargestImagePaint::Candidate LargestTextPaint::Candidate "
    "LayoutInvalidationTracking LayoutShift MarkDOMContent MarkLoad MetaCharsetCheck NeedsBeginFrameChanged "
    "Paint PaintImage PaintTimingVisualizer::Viewport ParseHTML PreloadRenderBlockingStatusChange Profile "
    "ProfileChunk RenderFrameHostImpl::DidCommitSameDocumentNavigation RequestIdleCallback "
    "RequestMainThreadFrame ResourceChangePriority ResourceFinish ResourceMarkAsCached "
    "ResourceReceiveResponse ResourceReceivedData ResourceSendRequest ResourceWillSendRequest "
    "RunPostTaskCallback SchedulePostTaskCallback ScheduleStyleInvalidationTracking "
    "ScheduleStyleRecalculation SetLayerTreeId SoftNavigationStart StyleInvalidatorInvalidationTracking "
    "StyleRecalcInvalidationTracking SyntheticNetworkRequest SyntheticSoftFirstContentfulPaint TimerFire "
    "TimerInstall TracingSessionIdForWorker TracingStartedInBrowser TracingStartedInPage UpdateLayoutTree "
    "UserTiming::Measure WebSocketCreate WebSocketDestroy WebSocketReceive "
    "WebSocketReceiveHandshakeResponse WebSocketSend WebSocketSendHandshakeRequest firstContentfulPaint "
    "firstPaint largestContentfulPaint::Candidate largestContentfulPaint::CandidateForSoftNavigation "
    "navigationStart process_name thread_name";

}  // namespace

bool is_reserved_name(std::string_view name) {
  static const std::set<std::string_view> names = [] {
    std::set<std::string_view> words;
    for (std::string_view rest = reserved; !rest.empty();) words.insert(take_word(rest));
    return words;
  }();
  return names.contains(name);
}

}  // namespace stackpipe::chrome
