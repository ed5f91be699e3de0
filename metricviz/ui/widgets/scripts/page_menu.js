// On a phone the pages are listed in a drawer, which Streamlit leaves open over the chosen page.

const part = (name) => `[data-testid="${name}"]`;

export default function closeAfterChoice() {
  if (document.closesPageMenu) return;
  document.closesPageMenu = true;
  document.addEventListener("click", ({ target }) => {
    if (!target.closest(part("stSidebarNavLink"))) return;
    document.querySelector(`${part("stSidebarCollapseButton")} button`)?.click();
  });
}
