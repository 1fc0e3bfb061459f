#include <set>

#include "symbolicator/output/outputs.h"
#include "symbolicator/pipeline.h"

namespace symbolicate {
namespace {

class FileOutputs final : public Outputs {
 public:
  explicit FileOutputs(const OutputContext& context)
      : context_(context),
        metric_(wanted_metric(context.job.metric, context.job.cpu)),
        staged_(context.batch.files.size()),
        left_out_(staged_.size()) {}

  void add(std::size_t index, const Piece& piece) override {
    const OutputFormat& format = *context_.destination.target().format;
    const WriteContext context{metric_, piece.symbols, context_.budget, piece.title};
    if (format.left_out != nullptr) {
      std::ranges::move(format.left_out(piece.profile),
                        std::inserter(left_out_[index], left_out_[index].end()));
    }
    staged_[index].push_back(context_.destination.stage(
        piece.name, [&](Sink& out) { format.write(piece.profile, context, out); }));
  }

  void commit(std::size_t index, ProfileReport& report) override {
    for (const std::string& sentence : left_out_[index]) {
      report.warnings.push_back({"left-out", sentence, true});
    }
    for (Staged& output : staged_[index]) {
      report.outputs.push_back(context_.destination.publish(std::move(output)));
    }
  }

 private:
  OutputContext context_;
  std::string metric_;
  std::vector<std::vector<Staged>> staged_;
  std::vector<std::set<std::string>> left_out_;
};

}  // namespace

std::unique_ptr<Outputs> file_outputs(const OutputContext& context) {
  return std::make_unique<FileOutputs>(context);
}

}  // namespace symbolicate
