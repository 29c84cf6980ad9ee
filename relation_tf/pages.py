"""Fills the package's HTML templates. Every value is escaped."""


def rendered(package: str, template: str, **values: object) -> str:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(f"relation_tf.{package}", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return pages.get_template(template).render(**values)
