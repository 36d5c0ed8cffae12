// The ZIP file of an FMU (PKWARE's APPNOTE, section 4.3). Its entries are stored as they are, and
// all have one date, so the same model gives the same bytes.
#include <boost/crc.hpp>
#include <limits>

#include "base/text.hpp"
#include "convert/fmu/draft.hpp"
#include "convert/fmu/runtime.hpp"

namespace galvo::fmu {
namespace {

#ifdef __aarch64__
constexpr const char* fmi3_platform = "aarch64-linux";
#else
constexpr const char* fmi3_platform = "x86_64-linux";
#endif
constexpr const char* fmi2_platform = "linux64";

/// Some importers make longer names from it, and allow those 63 characters.
constexpr std::size_t longest_identifier = 40;

class ZipWriter {
 public:
  void add(const std::string& name, std::string_view content) {
    constexpr std::uint32_t version = 20;
    constexpr std::uint32_t made_on_unix = 3U << 8U;
    constexpr std::uint32_t first_of_january_1980 = 0x21;
    constexpr std::uint32_t readable_file = 0100644U << 16U;
    if (entries_.size() + content.size() > std::numeric_limits<std::int32_t>::max())
      throw InputError("the FMU would be past the limit of 2 GB", "export a smaller model");
    boost::crc_32_type crc;
    crc.process_bytes(content.data(), content.size());
    // The flags, the method and the time of day are zero.
    const std::string common = fields(2, {version, 0, 0, 0, first_of_january_1980}) +
                               fields(4, {crc.checksum(), content.size(), content.size()}) +
                               fields(2, {name.size(), 0});
    directory_ += "PK\1\2" + fields(2, {made_on_unix | version}) + common + fields(2, {0, 0, 0}) +
                  fields(4, {readable_file, entries_.size()}) + name;
    entries_.append("PK\3\4" + common + name).append(content);
    ++count_;
  }

  [[nodiscard]] std::string bytes() const {
    return entries_ + directory_ + "PK\5\6" + fields(2, {0, 0, count_, count_}) +
           fields(4, {directory_.size(), entries_.size()}) + fields(2, {0});
  }

 private:
  /// Each in so many bytes, the least first.
  static std::string fields(int width, std::initializer_list<std::size_t> numbers) {
    std::string bytes;
    for (std::size_t number : numbers) {
      for (int k = 0; k < width; ++k, number >>= 8U) bytes += static_cast<char>(number & 0xFFU);
    }
    return bytes;
  }

  std::string entries_;
  std::string directory_;
  std::size_t count_ = 0;
};

/// A name for C and for a file, from the words of a title.
std::string identifier_for(std::string_view title) {
  std::string name;
  for (const char c : title.substr(0, longest_identifier)) {
    if (is_ascii_letter(c) || (is_digit(c) && !name.empty())) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "galvo_model" : name;
}

}  // namespace

std::string pack_draft(const Draft& draft, int fmi) {
  const std::string model = write_model(draft.model);
  const std::string identifier = identifier_for(draft.title);
  const std::string binaries =
      std::string("binaries/") + (fmi == 3 ? fmi3_platform : fmi2_platform) + "/";
  ZipWriter zip;
  zip.add("modelDescription.xml", describe_draft(draft, fmi, identifier, token_of(model)));
  zip.add(std::string("resources/") + model_file, model);
  zip.add(binaries + identifier + ".so", runtime_files().front().text);
  for (const auto& [name, content] : runtime_files().subspan(1)) {
    zip.add((name.ends_with(".txt") ? "documentation/licenses/" : binaries) + std::string(name),
            content);
  }
  return zip.bytes();
}

}  // namespace galvo::fmu
