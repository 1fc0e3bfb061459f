#include "symbolicate/profile_view.h"

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

namespace symbolicate {
namespace {

std::map<std::string, double> weights_by_path(const ProfileView& view) {
  std::map<std::string, double> weights;
  for (const ProfileView::Thread& thread : view.threads) {
    for (std::size_t sample = 0; sample < thread.stacks.size(); ++sample) {
      std::string path;
      for (auto row = thread.stacks[sample]; row != ProfileView::no_stack;
           row = view.stacks[row].caller) {
        path.insert(0, "/" + view.frames[view.stacks[row].frame].function);
      }
      weights[path] += thread.values[0][sample];
    }
  }
  return weights;
}

TEST_CASE("views come in order, and outlive the call and its inputs") {
  std::vector<ProfileView> views;
  const Report report = read_profiles(
      Symbolicator(),
      {.inputs = {{"a", "main;work 3\nmain;rest;work 2\n"}, {"empty", ""}, {"b", "main;idle 7\n"}},
       .selection = {.hide = {"rest"}}},
      [&](ProfileView view) { views.push_back(std::move(view)); });

  CHECK(report.profiles.at(1).status == ProfileStatus::failed);
  REQUIRE(views.size() == 2);
  CHECK(views[0].report.input == "a");
  CHECK(views[0].metrics.at(0).name == "samples");
  CHECK(weights_by_path(views[0]) == std::map<std::string, double>{{"/main/work", 5}});
  CHECK(weights_by_path(views[1]) == std::map<std::string, double>{{"/main/idle", 7}});
  CHECK(std::isnan(views[1].threads.at(0).times.at(0)));  // Folded stacks have no times.
}

}  // namespace
}  // namespace symbolicate
