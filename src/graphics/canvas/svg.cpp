#include <fmt/format.h>

#include <array>

#include "base/markup.hpp"
#include "graphics/canvas/picture.hpp"

namespace galvo::picture {
namespace {

std::string length(double value) { return fmt::format("{}", std::round(100 * value) / 100 + 0.0); }

std::string style(const Pen& pen) {
  std::string text = fmt::format(R"( fill="{}")", pen.fill.empty() ? "none" : pen.fill);
  if (!pen.colour.empty())
    text += fmt::format(R"( stroke="{}" stroke-width="{}")", pen.colour, pen.width);
  if (pen.dashed) text += R"( stroke-dasharray="5 4")";
  if (pen.opacity < 1)
    text += fmt::format(R"( {}-opacity="{}")", pen.fill.empty() ? "stroke" : "fill", pen.opacity);
  return text;
}

/// As the report's script reads it: x, y, and a track or -1.
std::string handle_text(const Handle& handle) {
  return fmt::format("{} {} {}", length(handle.rest.x), length(handle.rest.y),
                     handle.track ? static_cast<long>(*handle.track) : -1);
}

/// The attributes by which the report's script moves a shape.
std::string animation_of(const Meaning& meaning) {
  std::string text;
  for (const Handle& handle : meaning.motion)
    text += (text.empty() ? "" : " ") + handle_text(handle);
  const auto& [poses, points, hull] = meaning.solid;
  if (points.empty()) return text.empty() ? "" : " data-motion=\"" + text + '"';
  text += fmt::format(" {} {:d}", poses, hull);
  for (const auto& [x, y, z] : points)
    text += fmt::format(" {} {} {}", length(x), length(y), length(z));
  return " data-solid=\"" + text + '"';
}

std::string element(const Path& path, const std::string& more) {
  std::string points;
  for (const Point point : path.points)
    points += fmt::format("{}{},{}", points.empty() ? "" : " ", length(point.x), length(point.y));
  return fmt::format(R"(<{} points="{}"{}{}/>)", path.closed ? "polygon" : "polyline", points,
                     style(path.pen), more);
}

std::string element(const Circle& circle, const std::string& more) {
  return fmt::format(R"(<circle cx="{}" cy="{}" r="{}"{}{}/>)", length(circle.centre.x),
                     length(circle.centre.y), length(circle.radius), style(circle.pen), more);
}

std::string element(const Text& words, const std::string& more) {
  const std::string turn = words.upward ? fmt::format(R"x( transform="rotate(-90 {} {})")x",
                                                      length(words.at.x), length(words.at.y))
                                        : "";
  const std::string subscript = words.subscript.empty()
                                    ? ""
                                    : fmt::format(R"(<tspan dy="3" font-size="75%">{}</tspan>)",
                                                  escape_markup(words.subscript));
  return fmt::format(
      R"(<text x="{}" y="{}" font-size="{}" text-anchor="{}" fill="{}"{}{}{}>{}{}</text>)",
      length(words.at.x), length(words.at.y + 0.35 * words.size), words.size,
      std::array{"start", "middle", "end"}.at(static_cast<std::size_t>(words.anchor)), words.colour,
      words.latex.empty() ? "" : R"( font-style="italic")", turn, more, escape_markup(words.text),
      subscript);
}

}  // namespace

std::string write_svg(const Picture& picture, std::string_view title) {
  const Box box = picture.bounds().grown(margin);
  const std::string place = fmt::format(R"(x="{}" y="{}")", length(box.left), length(box.top));
  const std::string size =
      fmt::format(R"(width="{}" height="{}")", length(box.width()), length(box.height()));
  std::string out = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" {} viewBox="{} {} {} {}" role="img" )"
      R"(font-family="Helvetica, Arial, 'DejaVu Sans', sans-serif" stroke-linecap="round" )"
      R"(stroke-linejoin="round">)"
      "\n<title>{}</title>\n<rect {} {} fill=\"{}\"/>\n",
      size, length(box.left), length(box.top), length(box.width()), length(box.height()),
      escape_markup(title), place, size, colours::paper);
  for (const Handle& trail : picture.trails) {
    out += fmt::format(R"(<polyline data-trail="{}"{}/>)"
                       "\n",
                       handle_text(trail), style({.colour = colours::series(4), .width = 1.2}));
  }
  std::string_view group;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.part != group) {
      if (!group.empty()) out += "</g>\n";
      group = shape.meaning.part;
      if (!group.empty()) out += "<g" + xml_attribute("data-part", group) + ">\n";
    }
    const std::string more =
        picture.tracks.empty() && picture.poses.empty() ? "" : animation_of(shape.meaning);
    out += std::visit([&](const auto& form) { return element(form, more); }, shape.form) + '\n';
  }
  return out + (group.empty() ? "" : "</g>\n") + "</svg>\n";
}

}  // namespace galvo::picture
