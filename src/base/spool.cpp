#include "base/spool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "base/output_file.hpp"
#include "galvo/diagnostic.hpp"

namespace galvo {
namespace {

constexpr std::size_t block_numbers = 1U << 17U;

OutputError failure() {
  return OutputError(
      "cannot keep the rows in a temporary file: " + std::generic_category().message(errno),
      "ask for fewer points, or set TMPDIR to a folder with room");
}

}  // namespace

Spool::~Spool() {
  if (file_ >= 0) close(file_);
}

void Spool::append(std::span<const double> row) {
  recent_.insert(recent_.end(), row.begin(), row.end());
  ++rows_;
  if (recent_.size() >= block_numbers) spill();
}

void Spool::spill() {
  if (file_ < 0) {
    std::error_code none;
    std::string name = std::filesystem::temp_directory_path(none) / "galvo-XXXXXX";
    file_ = mkstemp(name.data());
    if (file_ < 0) throw failure();
    unlink(name.c_str());
  }
  if (!write_all(file_, std::as_bytes(std::span(recent_)))) throw failure();
  spilled_ += recent_.size();
  recent_.clear();
}

std::span<const double> Spool::Reader::next() {
  const std::size_t width = spool_->width_;
  if (unread_.empty() && loaded_ == spool_->spilled_) {
    unread_ = spool_->recent_;
  } else if (unread_.empty()) {
    block_.resize(std::min(spool_->spilled_ - loaded_, (block_numbers / width + 1) * width));
    const std::size_t bytes = block_.size() * sizeof(double);
    const auto offset = static_cast<off_t>(loaded_ * sizeof(double));
    if (pread(spool_->file_, block_.data(), bytes, offset) != static_cast<ssize_t>(bytes)) {
      throw failure();
    }
    loaded_ += block_.size();
    unread_ = block_;
  }
  const auto row = unread_.first(width);
  unread_ = unread_.subspan(width);
  return row;
}

}  // namespace galvo
