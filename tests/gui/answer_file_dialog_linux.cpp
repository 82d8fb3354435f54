#include "tests/gui/answer_file_dialog.hpp"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QTest>

namespace qs::test {

bool answerFileDialog(const QString& path) {
    const auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr)
        return false;
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setText(path);
    QTest::keyClick(name, Qt::Key_Return);
    return true;
}

} // namespace qs::test
