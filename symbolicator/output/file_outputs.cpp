#include "symbolicator/output/outputs.h"
#include "symbolicator/pipeline.h"

namespace symbolicate {
namespace {

class FileOutputs final : public Outputs {
 public:
  explicit FileOutputs(const OutputContext& context)
      : context_(context),
        metric_(wanted_metric(context.job.metric, context.job.cpu)),
        staged_(context.batch.files.size()) {}

  void add(std::size_t index, const Piece& piece) override {
    const OutputFormat& format = *context_.destination.target().format;
    const WriteContext context{metric_, piece.symbols, context_.budget, piece.title};
    staged_[index].push_back(context_.destination.stage(
        piece.name, [&](Sink& out) { format.write(piece.profile, context, out); }));
  }

  void commit(std::size_t index, ProfileReport& report) override {
    for (Staged& output : staged_[index]) {
      report.outputs.push_back(context_.destination.publish(std::move(output)));
    }
  }

 private:
  OutputContext context_;
  std::string metric_;
  std::vector<std::vector<Staged>> staged_;
};

}  // namespace

std::unique_ptr<Outputs> file_outputs(const OutputContext& context) {
  return std::make_unique<FileOutputs>(context);
}

}  // namespace symbolicate
