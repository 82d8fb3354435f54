#pragma once

#include "core/model/judgement.hpp"

#include <QColor>
#include <QFont>
#include <QString>

class QLabel;

namespace qs::ui {

struct Theme {
    bool dark;
    QColor window, panel, text, faintText, grid, accent;
    QColor gpu, queue, launch, cpu, clock;
    QColor safe, warning, danger;

    /// A pale form of `colour`, to put text on.
    [[nodiscard]] QColor tint(const QColor& colour, int percent = 12) const;
    /// That of the kernel or range with this index among the names. Neighbours are far apart, and none is red or green.
    [[nodiscard]] QColor ofName(std::uint32_t index) const;
    static QColor textOn(const QColor& background);
};

const Theme& theme();
/// Whether the desktop was dark when the program started.
bool desktopIsDark();
void applyTheme(bool dark);

QString toQt(std::string_view text);
/// Text as a wrapping tooltip. Markup in it stays text.
QString tooltip(std::string_view text);
/// A label that never interprets markup, so it is safe for text from a file.
QLabel* plainLabel(const QString& text = {}, const char* objectName = "");
/// The same in a smaller, quieter type.
QLabel* hintLabel(const QString& text = {}, const char* objectName = "");

QLabel* headingLabel(const QString& text);
QFont smallFont(QFont font);

} // namespace qs::ui
