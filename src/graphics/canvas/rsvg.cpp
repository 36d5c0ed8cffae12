// librsvg is loaded only when a PNG or a PDF is asked for: it and its thirty libraries would
// otherwise add to the start-up time of every command.

#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "galvo/diagnostic.hpp"
#include "graphics/canvas/picture.hpp"

namespace galvo::picture {
namespace {

template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  static void* const library = []() -> void* {
    for (const char* file : {"librsvg-2.so.2", "librsvg-2.2.dylib"}) {
      if (void* const found = dlopen(file, RTLD_NOW | RTLD_LOCAL)) return found;
    }
    return nullptr;
  }();
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) {
    throw OutputError("a PNG or a PDF needs librsvg 2.46 or later, which is not installed",
                      "install it (on Debian, librsvg2-2), or write a .svg file");
  }
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

struct Release {
  const char* function;
  void operator()(void* object) const { call<void>(function, object); }
};
using Object = std::unique_ptr<void, Release>;

int collect(void* bytes, const char* data, unsigned size) {
  static_cast<std::string*>(bytes)->append(data, size);
  return 0;
}

/// Draws the picture on a surface of cairo's, at this size. False if that fails.
bool render_on(const Object& surface, const Picture& picture, double width, double height) {
  const struct {
    double x, y, width, height;
  } view{0, 0, width, height};
  const std::string svg = write_svg(picture, "");
  void* const no_error = nullptr;
  const Object document(call<void*>("rsvg_handle_new_from_data", svg.data(), svg.size(), no_error),
                        {"g_object_unref"});
  const Object context(call<void*>("cairo_create", surface.get()), {"cairo_destroy"});
  return document && call<int>("rsvg_handle_render_document", document.get(), context.get(), &view,
                               no_error) != 0;
}

}  // namespace

std::string write_png(const Picture& picture) {
  const Box box = picture.bounds().grown(margin);
  // Two dots a pixel, within the sizes that viewers open.
  const double scale = std::min({2.0, 30'000 / std::max(box.width(), box.height()),
                                 std::sqrt(6e7 / (box.width() * box.height()))});
  const auto width = static_cast<int>(scale * box.width());
  const auto height = static_cast<int>(scale * box.height());
  const Object surface(call<void*>("cairo_image_surface_create", 0, width, height),
                       {"cairo_surface_destroy"});
  std::string bytes;
  if (!render_on(surface, picture, width, height) ||
      call<int>("cairo_surface_write_to_png_stream", surface.get(), &collect, &bytes) != 0)
    throw OutputError("librsvg could not make a PNG of this picture", "write a .svg file instead");
  return bytes;
}

std::string write_pdf(const Picture& picture) {
  constexpr double points_a_pixel = 0.75;
  const Box box = picture.bounds().grown(margin);
  const double width = points_a_pixel * box.width();
  const double height = points_a_pixel * box.height();
  std::string bytes;
  const Object surface(
      call<void*>("cairo_pdf_surface_create_for_stream", &collect, &bytes, width, height),
      {"cairo_surface_destroy"});
  const bool drawn = render_on(surface, picture, width, height);
  call<void>("cairo_surface_finish", surface.get());
  if (!drawn || call<int>("cairo_surface_status", surface.get()) != 0)
    throw OutputError("librsvg could not make a PDF of this picture", "write a .svg file instead");
  return bytes;
}

}  // namespace galvo::picture
