#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/sink.h"
#include "symbolicator/views/document.h"
#include "symbolicator/views/flame_graph.h"

namespace symbolicate {

/// What an HTML document shows at one time.
class HtmlView final : public Document {
 public:
  /// `id` is for links, and in our own words.
  HtmlView(std::string id, std::string_view title);

  struct Figure {
    std::string value;
    std::string label;
    Tone tone = Tone::plain;
  };
  /// A row of headline numbers.
  void figures(const std::vector<Figure>& figures);
  void heading(std::string_view words) override;
  void paragraph(std::string_view words, Tone tone = Tone::plain) override;
  void table(const Table& table) override;
  void flame_graph(FlameData& data, const CallTree& tree, FlameColors colors);
  /// Marks its entry in the list of views.
  void flag(Tone tone) { flag_ = tone; }

  [[nodiscard]] const std::string& id() const { return id_; }

 private:
  friend void write_html(std::string_view, const std::vector<HtmlView>&, const FlameData&, Sink&);

  std::string id_;
  std::string title_;
  std::string body_;
  Tone flag_ = Tone::plain;
};

/// One page that needs nothing else, and may load nothing else. It opens at the first view.
void write_html(std::string_view title, const std::vector<HtmlView>& views, const FlameData& data,
                Sink& out);

}  // namespace symbolicate
