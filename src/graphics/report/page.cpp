#include "graphics/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.hpp"
#include "base/markup.hpp"
#include "galvo/version.hpp"
#include "graphics/plot/scale.hpp"

namespace galvo::reporting {
namespace {

std::string_view embedded(std::string_view name) {
  const auto files = embedded_files();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  return found == files.end() ? "" : found->text;
}

/// Numbers for the script. They go in attributes, as text does, so none of a user's words is ever
/// inside a script.
template <class Items, class Value>
std::string numbers(const Items& items, int digits, const Value& value) {
  std::string text;
  for (const auto& item : items)
    text += fmt::format("{}{:.{}g}", text.empty() ? "" : " ", value(item), digits);
  return text;
}

}  // namespace

std::string reason(const Error& error) {
  const Diagnostic& first =
      *std::ranges::max_element(error.diagnostics(), {}, &Diagnostic::severity);
  return first.message.substr(0, first.message.find('\n'));
}

void Page::section(const std::string& heading, const std::function<void()>& fill) {
  const std::size_t before = body_.size();
  std::string id = heading;
  std::ranges::replace(id, ' ', '-');
  try {
    body_ += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n", id, heading);
    fill();
    body_ += "</section>\n";
    contents_ += fmt::format("<a href=\"#{}\">{}</a>\n", id, heading);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    body_.resize(before);
    omissions_ += fmt::format("<li>{}: {}.</li>\n", heading, escape_markup(reason(error)));
  }
}

void Page::say(const std::string& words) { body_ += "<p>" + escape_markup(words) + "</p>\n"; }

void Page::table(const std::vector<std::vector<std::string>>& rows) {
  body_ += "<table>\n";
  for (const auto& row : rows) {
    body_ += "<tr>";
    for (const std::string& cell : row)
      body_ +=
          fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escape_markup(cell));
    body_ += "</tr>\n";
  }
  body_ += "</table>\n";
}

void Page::chart(const plotting::Figure& figure) {
  using namespace plotting;
  if (embedded("uPlot.iife.min.js").empty()) return html(write_svg(paint(figure, ""), ""));
  const auto axis = [](const char* name, const Scale& scale) {
    return fmt::format(R"(data-{0}="{1}" data-{0}-log="{2}")", name, escape_markup(scale.title()),
                       scale.logarithmic());
  };
  const auto& points = figure[0].series[0].points;
  const Scale x(figure[0].x, points.front().x, points.back().x, 1, false);
  body_ += fmt::format("<div class=\"chart\" {} data-clock=\"{}\" data-values=\"{}\">\n",
                       axis("x", x), figure[0].x.unit == "s" ? x.factor() : 0,
                       numbers(points, 10, [&](Point at) { return at.x / x.factor(); }));
  for (const Panel& panel : figure) {
    const picture::Box range = extent_of(panel);
    const Scale y(panel.y, range.top, range.bottom, 1, false);
    body_ += fmt::format("<div class=\"panel\" {}>\n", axis("y", y));
    for (const Layer layer : layers_of(panel)) {
      const Series& series = panel.series[layer.series];
      body_ += fmt::format("<data value=\"{}\" data-colour=\"{}{}\" data-name=\"{}\"></data>\n",
                           numbers(series.points, 7, [&](Point at) { return at.y / y.factor(); }),
                           picture::colours::series(series.colour), layer.pale ? "73" : "",
                           escape_markup(series.name));
    }
    body_ += "</div>\n";
  }
  body_ +=
      "</div>\n<p class=\"hint\">Drag across a plot to zoom in, and double-click to zoom "
      "out.</p>\n";
}

void Page::animation(const std::vector<picture::Picture>& scenes,
                     const std::vector<double>& times) {
  body_ += fmt::format("<div id=\"animation\" data-span=\"{} {}\">\n<div class=\"row\">\n",
                       times.front(), times.back());
  for (const picture::Picture& scene : scenes) {
    body_ += "<figure>\n" + write_svg(scene, "");
    for (const auto& track : scene.tracks) {
      body_ += fmt::format("<data data-x=\"{}\" data-y=\"{}\"></data>\n",
                           numbers(track, 4, [](picture::Point at) { return at.x; }),
                           numbers(track, 4, [](picture::Point at) { return at.y; }));
    }
    for (const auto& poses : scene.poses) {
      std::string text;
      for (const picture::Solid::Pose& pose : poses) {
        for (const auto& [x, y, w] : pose)
          text += fmt::format("{}{:.4g} {:.4g} {:.4g}", text.empty() ? "" : " ", x, y, w);
      }
      body_ += "<data data-poses=\"" + text + "\"></data>\n";
    }
    body_ += "</figure>\n";
  }
  body_ += fmt::format(R"(</div>
<p class="controls"><button id="play">Play</button>
<input id="scrubber" type="range" aria-label="time" min="0" max="{}" value="0"> <output id="time"></output></p>
</div>
)",
                       times.size() - 1);
}

std::string Page::finish() const {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{1}
{2}</style>
</head>
<body>
<h1>{0}</h1>
<nav>
{3}</nav>
{4}{5}<footer>Made by galvo {6}.</footer>
<script>
/*
{7}*/
{8}
</script>
<script>
{9}showReport();
</script>
</body>
</html>
)",
      escape_markup(title_), embedded("uPlot.min.css"), embedded("report.css"), contents_, body_,
      omissions_.empty() ? ""
                         : "<section id=\"Left-out\">\n<h2>Left out</h2>\n<ul>\n" + omissions_ +
                               "</ul>\n</section>\n",
      version(), embedded("LICENSE"), embedded("uPlot.iife.min.js"), embedded("report.js"));
}

}  // namespace galvo::reporting
