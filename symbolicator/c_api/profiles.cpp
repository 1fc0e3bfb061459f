#include <array>
#include <vector>

#include "symbolicator/c_api/handles.h"

namespace symbolicate::c_api {
namespace {

symbolicate_metric for_c(const ProfileView::Metric& it) {
  return {it.name.c_str(), it.unit.c_str()};
}

symbolicate_stack for_c(const ProfileView::Stack& it) { return {it.caller, it.frame}; }

const double* for_c(const std::vector<double>& column) { return column.data(); }

symbolicate_frame for_c(const ProfileView::Frame& it) {
  constexpr std::array kinds{"native", "javascript", "label", "address"};
  return {.function = it.function.c_str(),
          .library = it.library.c_str(),
          .file = it.file.c_str(),
          .kind = kinds.at(static_cast<std::size_t>(it.kind)),
          .address = it.address.value_or(SYMBOLICATE_NO_ADDRESS),
          .line = it.line,
          .inlined = it.inlined ? 1 : 0};
}

symbolicate_marker for_c(const ProfileView::Marker& it) {
  constexpr std::array phases{"instant", "interval", "start", "end"};
  return {.name = it.name.c_str(),
          .category = it.category.c_str(),
          .phase = phases.at(static_cast<std::size_t>(it.phase)),
          .data = it.data.c_str(),
          .start = it.start,
          .end = it.end,
          .stack = it.stack};
}

/// A `symbolicate_profile`, and all that it points to.
class OwnedProfile : public symbolicate_profile {
 public:
  explicit OwnedProfile(ProfileView view)
      : symbolicate_profile{},
        view_(std::move(view)),
        report_(Outcome{{.profiles = {view_.report}}}) {
    threads_.reserve(view_.threads.size());
    for (const ProfileView::Thread& it : view_.threads) {
      threads_.push_back({.name = it.name.c_str(),
                          .tid = it.tid.c_str(),
                          .process = it.process.c_str(),
                          .pid = it.pid.c_str(),
                          .sample_count = it.times.size(),
                          .times = it.times.data(),
                          .stacks = it.stacks.data(),
                          .values = keep(it.values),
                          .marker_count = it.markers.size(),
                          .markers = keep(it.markers)});
    }
    static_cast<symbolicate_profile&>(*this) = {.input = view_.report.input.c_str(),
                                                .member = view_.report.member.c_str(),
                                                .report = &report_,
                                                .start_time = view_.start_time,
                                                .metric_count = view_.metrics.size(),
                                                .metrics = keep(view_.metrics),
                                                .frame_count = view_.frames.size(),
                                                .frames = keep(view_.frames),
                                                .stack_count = view_.stacks.size(),
                                                .stacks = keep(view_.stacks),
                                                .thread_count = threads_.size(),
                                                .threads = threads_.data()};
  }
  OwnedProfile(const OwnedProfile&) = delete;
  OwnedProfile& operator=(const OwnedProfile&) = delete;

 private:
  /// `rows` as a C array that lives as long as this.
  template <typename Row, typename CRow = decltype(for_c(std::declval<Row>()))>
  const CRow* keep(const std::vector<Row>& rows) {
    const auto array = std::make_shared<std::vector<CRow>>();
    array->reserve(rows.size());
    for (const Row& row : rows) {
      array->push_back(for_c(row));
    }
    arrays_.push_back(array);
    return array->data();
  }

  ProfileView view_;
  symbolicate_report report_;
  std::vector<symbolicate_thread> threads_;
  std::vector<std::shared_ptr<const void>> arrays_;
};

}  // namespace
}  // namespace symbolicate::c_api

symbolicate_status symbolicate_job_on_profile(symbolicate_job* job, symbolicate_profile_fn* profile,
                                              void* user) {
  const auto call = [profile, user](symbolicate::ProfileView view) {
    profile(user, new symbolicate::c_api::OwnedProfile(std::move(view)));
  };
  return symbolicate::c_api::guarded([&] { job->value.on_profile = call; }, job, profile);
}

void symbolicate_profile_free(const symbolicate_profile* profile) {
  delete static_cast<const symbolicate::c_api::OwnedProfile*>(profile);
}
