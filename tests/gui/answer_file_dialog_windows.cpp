#include "tests/gui/answer_file_dialog.hpp"

#include <QDir>

#include <windows.h>

#include <dlgs.h>

namespace qs::test {

bool answerFileDialog(const QString& path) {
    HWND dialog = FindWindowW(L"#32770", nullptr);
    if (dialog == nullptr || IsWindowVisible(dialog) == FALSE)
        return false;
    // Which of the two holds the name depends on the dialog's style.
    for (const int control : {edt1, cmb13})
        SetDlgItemTextW(dialog, control, QDir::toNativeSeparators(path).toStdWString().c_str());
    return PostMessageW(dialog, WM_COMMAND, IDOK, 0) != FALSE;
}

} // namespace qs::test
