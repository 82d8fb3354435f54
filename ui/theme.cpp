#include "ui/theme.hpp"

#include <QApplication>
#include <QLabel>
#include <QPalette>
#include <QToolTip>

namespace qs::ui {
namespace {

constexpr Theme kLight{false,
                       {0xf3, 0xf5, 0xf8},
                       {0xff, 0xff, 0xff},
                       {0x1c, 0x23, 0x2e},
                       {0x5d, 0x68, 0x78},
                       {0xdf, 0xe4, 0xeb},
                       {0x1f, 0x66, 0xd0},
                       {0x1f, 0x66, 0xd0},
                       {0x80, 0x4d, 0xc8},
                       {0xc2, 0x5e, 0x0a},
                       {0x06, 0x82, 0xa8},
                       {0x55, 0x62, 0x74},
                       {0x1a, 0x7f, 0x45},
                       {0xb0, 0x72, 0x00},
                       {0xc9, 0x2f, 0x2f}};
constexpr Theme kDark{true,
                      {0x16, 0x1a, 0x21},
                      {0x1f, 0x25, 0x2e},
                      {0xe4, 0xe8, 0xee},
                      {0x98, 0xa3, 0xb3},
                      {0x34, 0x3d, 0x4a},
                      {0x3d, 0x82, 0xe8},
                      {0x62, 0xa4, 0xff},
                      {0xb4, 0x8c, 0xf5},
                      {0xf5, 0xa0, 0x4c},
                      {0x4c, 0xc8, 0xf0},
                      {0xb0, 0xbb, 0xca},
                      {0x4c, 0xc9, 0x7f},
                      {0xe8, 0xb3, 0x3c},
                      {0xff, 0x6b, 0x6b}};

const Theme* current = &kLight;

QPalette paletteOf(const Theme& colours) {
    QPalette palette(colours.panel, colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, colours.faintText);
    }
    for (const auto role : {QPalette::Base, QPalette::ToolTipBase})
        palette.setColor(role, colours.panel);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::PlaceholderText, colours.faintText);
    palette.setColor(QPalette::Highlight, colours.accent);
    palette.setColor(QPalette::Link, colours.gpu);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

QString styleSheetOf(const Theme& colours) {
    return QString(R"(
        QFrame[card="true"] { background: %1; border: 1px solid %2; border-radius: 6px; }
        QLabel[hint="true"] { color: %3; }
        QLabel[heading="true"] { font-weight: bold; }
        QCommandLinkButton { background: %1; border: 1px solid %2; border-radius: 6px; padding: 10px; }
        QCommandLinkButton:hover, QCommandLinkButton:focus { border-color: %4; }
        QToolButton[chip="true"] { color: %3; border: 1px solid transparent; border-radius: 4px; padding: 1px 2px; }
        QToolButton[chip="true"]:checked { color: %6; background: %1; border-color: %2; }
        QToolButton[chip="true"]:hover, QToolButton[chip="true"]:focus { border-color: %4; }
        QLabel[problem="true"] { color: %5; }
        QPushButton[primary="true"] { background: %4; color: white; border: 2px solid %4; border-radius: 5px; padding: 5px 14px; font-weight: bold; }
        QPushButton[primary="true"]:focus { border-color: %6; }
        QPushButton[primary="true"]:disabled { background: %2; border-color: %2; color: %3; }
        QCheckBox::indicator:unchecked { background: %1; border: 1px solid %3; border-radius: 2px; width: 12px; height: 12px; }
        QCheckBox::indicator:unchecked:focus { border-color: %4; }
        QTabWidget::pane { border: none; border-top: 1px solid %2; }
        QTabBar::tab { padding: 6px 14px; border: none; border-bottom: 2px solid transparent; color: %3; }
        QTabBar::tab:selected { border-bottom-color: %4; color: %6; }
        QTabBar::tab:focus { text-decoration: underline; }
        QHeaderView::section { background: %1; color: %3; border: none; border-bottom: 1px solid %2; padding: 3px 6px; }
        QTableView, QTextBrowser, QListView, QPlainTextEdit { border: 1px solid %2; }
    )")
        .arg(colours.panel.name(), colours.grid.name(), colours.faintText.name(), colours.accent.name(),
             colours.danger.name(), colours.text.name());
}

} // namespace

QColor Theme::tint(const QColor& colour, int percent) const {
    const auto mix = [&](int base, int added) { return base + (added - base) * (percent + (dark ? 8 : 0)) / 100; };
    return {mix(panel.red(), colour.red()), mix(panel.green(), colour.green()), mix(panel.blue(), colour.blue())};
}

QColor Theme::ofName(std::uint32_t index) const {
    constexpr double kGoldenTurn = 0.381966;
    // From cyan through blue to magenta. Red and green mean risk, and amber a warning.
    constexpr double kFirstHue = 0.52;
    constexpr double kHues = 0.34;
    const double hue = kFirstHue + kHues * std::fmod(0.25 + kGoldenTurn * index, 1);
    const double lightness = (dark ? 0.58 : 0.38) + 0.09 * (index % 3);
    return QColor::fromHslF(static_cast<float>(hue), 0.62F, static_cast<float>(lightness)).toRgb();
}

QColor Theme::textOn(const QColor& background) {
    return qGray(background.rgb()) > 135 ? kLight.text : kLight.panel;
}

const Theme& theme() {
    return *current;
}

bool desktopIsDark() {
    static const bool dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    return dark;
}

void applyTheme(bool dark) {
    desktopIsDark();
    current = dark ? &kDark : &kLight;
    QApplication::setStyle("Fusion");
    QApplication::setPalette(paletteOf(*current));
    QPalette slider = QApplication::palette();
    slider.setColor(QPalette::Button, dark ? current->faintText : current->panel);
    QApplication::setPalette(slider, "QSlider");
    QToolTip::setPalette(QApplication::palette());
    qApp->setStyleSheet(styleSheetOf(*current));
    // A new style brings back the system's own font for menus, which Wine lacks.
    QApplication::setFont(QApplication::font());
}

QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString tooltip(std::string_view text) {
    return "<p>" + toQt(text).toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

QLabel* plainLabel(const QString& text, const char* objectName) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setObjectName(objectName);
    return label;
}

QLabel* hintLabel(const QString& text, const char* objectName) {
    QLabel* label = plainLabel(text, objectName);
    label->setProperty("hint", true);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * 0.92);
    label->setFont(font);
    return label;
}

QLabel* headingLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    label->setProperty("heading", true);
    return label;
}

QFont smallFont(QFont font) {
    font.setPointSizeF(font.pointSizeF() * 0.88);
    return font;
}

} // namespace qs::ui
