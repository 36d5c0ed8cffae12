#pragma once

// For an editor or a server: which files galvo may read, and text that is not saved yet.
// The two settings are of the whole process. Make them before other threads use galvo.

#include <filesystem>
#include <string>
#include <string_view>

namespace galvo {

/// From now on galvo reads no file outside `folder`, whether a call, an include, a table or a
/// symbolic link names it. @throws InputError if there is no such folder.
void confine_files(const std::filesystem::path& folder);

/// Whether `file`, with its links followed, is in that folder. True if none has been set.
[[nodiscard]] bool is_within_confines(const std::filesystem::path& file);

/// From now on galvo reads `text` in place of `file`, which need not exist.
void set_unsaved_text(const std::filesystem::path& file, std::string text);

/// A file as galvo reads it: in UTF-8, with `\n` at the end of each line. @throws InputError
[[nodiscard]] std::string read_text(const std::filesystem::path& file);

/// As `write_text`, but the text is on the disk before it replaces the earlier file, so one of the
/// two outlives even a loss of power. @throws OutputError
void save_text(std::string_view text, const std::filesystem::path& file);

}  // namespace galvo
