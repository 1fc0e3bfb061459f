#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/text.h"
#include "symbolicator/output/outputs.h"
#include "symbolicator/pipeline.h"
#include "symbolicator/views/html_report.h"
#include "symbolicator/views/markup.h"
#include "symbolicator/views/view_data.h"

namespace symbolicate {
namespace {

/// Keeps a page's tree only until its last repeat is in, and its JSON from then on.
class RunReport final : public Outputs {
 public:
  explicit RunReport(const OutputContext& context)
      : context_(context), sources_(context.job.source), digests_(context.batch.files.size()) {
    for (std::size_t index = 0; index < digests_.size(); ++index) {
      last_file_[context.destination.page_for(context.batch.files[index])] = index;
    }
  }

  void add(std::size_t index, const Piece& piece) override {
    digests_[index].push_back(
        {piece.page,
         piece.part,
         piece.title,
         {piece.warnings.begin(), piece.warnings.end()},
         SampleTree(piece.profile, wanted_metric(context_.job.metric, context_.job.cpu))});
  }

  void commit(std::size_t index, ProfileReport& report) override {
    for (const Digest& digest : std::exchange(digests_[index], {})) {
      PageSection& page = section_for(digest.page, digest.part, digest.title);
      page.tree->add(digest.tree);
      ++page.runs;
      for (const Warning& warning : digest.part.empty() ? report.warnings : digest.warnings) {
        page.notices.push_back({label_of(report), warning});
      }
    }
    for (; finished_ < pages_.size() && pages_[finished_].last_file <= index; ++finished_) {
      finish_page(pages_[finished_]);
    }
  }

  void finish(Report& report) override {
    if (pages_.empty()) {
      return;
    }
    Destination& destination = context_.destination;
    try {
      add_failures(report);
      for (; finished_ < pages_.size(); ++finished_) {
        finish_page(pages_[finished_]);
      }
      const std::string name = destination.publish(destination.stage(
          {"report", destination.target().extension("")}, [&](Sink& out) { write(report, out); }));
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
    std::vector<Warning> warnings;  ///< Those of the part alone.
    SampleTree tree;
  };
  struct PageSection {
    std::string name;
    std::size_t last_file;
    std::optional<SampleTree> tree = SampleTree();
    std::string stacks{};
    std::size_t runs = 0;
    std::vector<Notice> notices{};
  };

  PageSection& section_for(const std::string& page, const std::string& part,
                           const std::string& title) {
    const auto [entry, is_new] = sections_[page].try_emplace(part, pages_.size());
    if (is_new) {
      std::string name = last_file_.size() > 1 || part.empty() ? page : "";
      if (!part.empty()) {
        name += (name.empty() ? "" : ": ") + title;
      }
      const auto last = last_file_.find(page);
      pages_.push_back({name, last == last_file_.end() ? digests_.size() : last->second});
    }
    return pages_[entry->second];
  }

  void finish_page(PageSection& page) {
    page.stacks = data_.stacks(*page.tree);
    page.tree.reset();
  }

  /// A run that failed is missing from each part of its page. A page of which all did has no other.
  void add_failures(const Report& report) {
    std::map<std::pair<std::string_view, std::string_view>, const InputFile*> files;
    for (const InputFile& file : context_.batch.files) {
      const OpenInput& input = context_.batch.inputs[file.input];
      files[{input.name, input.is_collection ? std::string_view(file.file.name) : ""}] = &file;
    }
    for (const ProfileReport& profile : report.profiles) {
      const auto file = files.find({profile.input, profile.member});
      if (profile.status != ProfileStatus::failed || file == files.end()) {
        continue;
      }
      const std::string page = context_.destination.page_for(*file->second);
      if (!sections_.contains(page)) {
        section_for(page, "", "");
      }
      for (const auto& [part, section] : sections_[page]) {
        pages_[section].notices.push_back(notices_of(profile).front());
      }
    }
  }

  void write(const Report& report, Sink& out) const {
    const std::string title = title_of(context_.batch);
    json::Writer json;
    json.begin_object().key("title").string(printable(title));
    json.key("pages").array(pages_, [&](const PageSection& page) {
      json.begin_object().key("name").string(printable(page.name)).key("runs").integer(page.runs);
      write_notices(json, page.notices);
      json.key("stacks").raw(page.stacks).end_object();
    });
    write_health(json, report);
    data_.write_tables(json);
    data_.write_sources(json, sources_);
    write_html(title, json.end_object().text(), out);
  }

  OutputContext context_;
  SourceFinder sources_;
  std::vector<std::vector<Digest>> digests_;      ///< By file, until it is committed.
  std::map<std::string, std::size_t> last_file_;  ///< By page.
  std::map<std::string, std::map<std::string, std::size_t>> sections_;  ///< By page and part.
  std::deque<PageSection> pages_;
  std::size_t finished_ = 0;
  ViewData data_;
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
