/** Keeps the view that a link named, such as an alert's event. A browser carries a form's fragment through the redirection that follows. */

document.forms[0].action = `signin${location.hash}`;
