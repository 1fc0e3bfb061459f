#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <optional>

#include "base/errors.h"
#include "symbolicator/analyses/tables.h"
#include "symbolicator/output/outputs.h"
#include "symbolicator/pipeline.h"
#include "symbolicator/views/html_document.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

constexpr std::size_t listed_functions = 50;

std::size_t count_problems(const std::vector<ProfileReport>& profiles) {
  std::size_t count = 0;
  for (const ProfileReport& profile : profiles) {
    count += static_cast<std::size_t>(std::ranges::count(profile.warnings, false, &Warning::note));
    count += profile.status == ProfileStatus::failed ? 1U : 0U;
  }
  return count;
}

/// Keeps a page's call tree only until its last repeat is in, and its finished view from then on.
class RunReport final : public Outputs {
 public:
  explicit RunReport(const OutputContext& context)
      : context_(context), digests_(context.batch.files.size()) {
    for (std::size_t index = 0; index < digests_.size(); ++index) {
      last_file_[context.destination.page_for(context.batch.files[index])] = index;
    }
  }

  void add(std::size_t index, const Piece& piece) override {
    CallTree tree(piece.profile, wanted_metric(context_.job.metric, context_.job.cpu));
    digests_[index].push_back({piece.page, piece.part, piece.title, Costs(tree), std::move(tree)});
  }

  void commit(std::size_t index, ProfileReport& report) override {
    for (const Digest& digest : std::exchange(digests_[index], {})) {
      costs_.add(digest.costs);
      PageSection& page = section_for(digest);
      page.tree->add(digest.tree);
      page.total += digest.costs.sum;
      page.profiles.push_back(report);
    }
    for (; finished_ + 1 < pages_.size() && pages_[finished_].last_file <= index; ++finished_) {
      finish_page(pages_[finished_]);
    }
  }

  void finish(Report& report) override {
    if (pages_.empty()) {
      return;
    }
    for (; pages_.size() > 1 && finished_ < pages_.size(); ++finished_) {
      finish_page(pages_[finished_]);
    }
    views_.insert(views_.begin(), overview(report));
    Destination& destination = context_.destination;
    try {
      const std::string name = destination.publish(destination.stage(
          {"report", destination.target().extension("")},
          [&](Sink& out) { write_html(title_of(context_.batch), views_, flame_data_, out); }));
      for (ProfileReport& profile : report.profiles) {
        if (profile.status != ProfileStatus::failed) {
          profile.outputs = {name};
        }
      }
    } catch (...) {
      report.errors.push_back("cannot write the HTML report: " + describe_failure());
    }
  }

 private:
  struct Digest {
    std::string page, part, title;
    Costs costs;
    CallTree tree;
  };
  struct PageSection {
    std::string id, name;
    std::size_t last_file;
    std::optional<CallTree> tree = CallTree();
    double total = 0;
    std::vector<ProfileReport> profiles{};
  };

  PageSection& section_for(const Digest& digest) {
    const auto [entry, is_new] = sections_.try_emplace({digest.page, digest.part}, pages_.size());
    if (is_new) {
      std::string name = last_file_.size() > 1 || digest.part.empty() ? digest.page : "";
      if (!digest.part.empty()) {
        name += (name.empty() ? "" : ": ") + digest.title;
      }
      const auto last = last_file_.find(digest.page);
      pages_.push_back({fmt::format("page-{}", pages_.size() + 1), name,
                        last == last_file_.end() ? 0 : last->second});
    }
    return pages_[entry->second];
  }

  [[nodiscard]] std::string unit() const {
    return costs_.metric.unit + (costs_.metric.name == derived_metric::cpu ? " of CPU time" : "");
  }

  static void describe_top(HtmlView& view, const Costs& costs) {
    view.heading("Top functions");
    describe_ranking(view, rank(costs, listed_functions), listed_functions);
  }

  void finish_page(PageSection& page) {
    HtmlView& view = views_.emplace_back(page.id, page.name);
    view.flag(count_problems(page.profiles) > 0 ? Tone::bad : Tone::plain);
    const std::string runs = format_count(page.profiles.size(), "run");
    view.paragraph(fmt::format("{} {} in {}", format_amount(page.total), unit(), runs),
                   Tone::muted);
    view.flame_graph(flame_data_, *page.tree, FlameColors::by_kind);
    describe_top(view, Costs(*page.tree));
    describe_warnings(view, page.profiles);
    page.tree.reset();
  }

  [[nodiscard]] Table table_of_pages() const {
    Table table{
        {{"Page", Column::Kind::name}, {"Runs"}, {unit()}, {"Warnings", Column::Kind::prose}}};
    const double largest = std::ranges::max_element(pages_, {}, &PageSection::total)->total;
    for (const PageSection& page : pages_) {
      const std::size_t problems = count_problems(page.profiles);
      table.rows.push_back({{.text = page.name, .link = page.id},
                            {std::to_string(page.profiles.size())},
                            {format_amount(page.total), Tone::plain, page.total / largest},
                            {problems == 0 ? "" : std::to_string(problems), Tone::bad}});
    }
    return table;
  }

  HtmlView overview(const Report& report) {
    HtmlView view("overview", pages_.size() > 1 ? "Overview" : title_of(context_.batch));
    const std::size_t problems = count_problems(report.profiles) + report.failed_gates.size();
    view.figures({{std::to_string(pages_.size()), "pages"},
                  {std::to_string(report.profiles.size()), "profiles"},
                  {format_amount(costs_.sum), unit()},
                  {format_share(std::floor(report.coverage * 10), 1000), "native frames named"},
                  {std::to_string(problems), "warnings", problems > 0 ? Tone::bad : Tone::good}});
    if (pages_.size() > 1) {
      view.heading("Pages");
      view.table(table_of_pages());
    }
    describe_warnings(view, report);
    if (pages_.size() == 1) {
      view.heading("Flame graph");
      view.flame_graph(flame_data_, *pages_.front().tree, FlameColors::by_kind);
    }
    describe_top(view, costs_);
    describe_modules(view, report);
    return view;
  }

  OutputContext context_;
  std::vector<std::vector<Digest>> digests_;      ///< By file, until it is committed.
  std::map<std::string, std::size_t> last_file_;  ///< By page.
  std::map<std::pair<std::string, std::string>, std::size_t> sections_;
  std::deque<PageSection> pages_;
  std::size_t finished_ = 0;
  std::vector<HtmlView> views_;
  FlameData flame_data_;
  Costs costs_;
};

}  // namespace

std::string title_of(const Batch& batch) {
  const std::size_t others = batch.inputs.size() - 1;
  return own_name(batch.inputs.front().name) +
         (others > 0 ? " and " + format_count(others, "other") : "");
}

std::unique_ptr<Outputs> run_report(const OutputContext& context) {
  return std::make_unique<RunReport>(context);
}

}  // namespace symbolicate
