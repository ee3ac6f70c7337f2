const actions = () => null;
const selector = () => null;
